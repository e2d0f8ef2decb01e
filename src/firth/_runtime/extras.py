"""Packages that only some jobs need."""

import importlib.util

from firth.errors import ResourceError


def require_extra(extra: str, job: str, *packages: str) -> None:
    for package in packages:
        if importlib.util.find_spec(package) is None:
            raise ResourceError(
                f"{job} needs the package {package}, which comes with the extra {extra}. "
                f'In firth\'s folder, run: pip install ".[{extra}]"'
            )
