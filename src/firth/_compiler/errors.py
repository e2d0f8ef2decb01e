"""The compiler's errors. Each means a mistake in firth's own code, so none is a `FirthError`."""

from typing import NamedTuple


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class CompileError(TypeError):
    """A kernel uses syntax, a type or an argument that the compiler does not accept."""

    def __init__(self, problem: str, location: Location | None = None) -> None:
        super().__init__(f"{location}: {problem}" if location else problem)


class CheckError(RuntimeError):
    """A kernel that ran in checked mode failed a check, such as that of an index."""
