"""Packages that only some jobs need."""

import importlib.util
import sys

from firth.errors import ResourceError


def has_extra(package: str) -> bool:
    return sys.modules.get(package) is not None or importlib.util.find_spec(package) is not None


def require_extra(extra: str, job: str, *packages: str) -> None:
    for package in packages:
        if not has_extra(package):
            raise ResourceError(
                f"{job} needs the package {package}, which comes with the extra {extra}. "
                f'In firth\'s folder, run: pip install ".[{extra}]"'
            )
