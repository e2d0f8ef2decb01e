"""The options that say how much of the machine a job may use."""

from dataclasses import dataclass
from typing import Annotated

from firth.config.options import Option
from firth.config.sizes import parse_size


@dataclass(frozen=True, kw_only=True)
class ResourceOptions:
    """The threads and memory that a job may use. They never change its result."""

    HEADING = "Running"

    threads: Annotated[
        int | None,
        Option(
            "How many threads to use, which never changes the result. By default, one for each "
            "core.",
            least=1,
            most=1024,
        ),
    ] = None
    memory: Annotated[
        int | str | None,
        Option(
            "The most memory to use, such as 2GB. By default, 60% of the machine's.",
            parse=parse_size,
            placeholder="SIZE",
        ),
    ] = None
    quiet: Annotated[bool, Option("Show no progress.")] = False
