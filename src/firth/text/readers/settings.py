"""What a reader is told about the job that it reads for."""

from dataclasses import dataclass

from firth.text.options import ReadingOptions


@dataclass(frozen=True)
class ReaderSettings:
    reading: ReadingOptions
    threads: int | None = None
    pretokenized: bool = False  # The text is taken as it is: nothing is unwrapped or left out.
    keeps_fields: bool = False  # Fields cost time, so they are read only for a job that uses them.
    asked_fields: frozenset[str] = frozenset()  # Those that some option names.
