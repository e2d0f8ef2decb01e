"""What came to light while a corpus was read, to be told once at the end."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

_MOST_NAMED = 50


@dataclass
class Findings:
    unwrapped: Counter[str] = field(default_factory=Counter)  # Files, and texts.
    documents: Counter[str] = field(default_factory=Counter)  # Those "seen" and "kept".
    fields: Counter[str] = field(default_factory=Counter)  # How many documents have each.
    values: dict[tuple[str, str], None] = field(default_factory=dict)  # Some fields' first values.
    named: dict[str, bool] = field(default_factory=dict)  # Whether --names matched each file.
    rows: dict[str, int | None] = field(default_factory=dict)  # Each file's in the metadata.

    def add(self, other: "Findings") -> None:
        for name, own in vars(self).items():
            own.update(getattr(other, name))


def counted(number: int, things: str) -> str:
    return f"{number:,} {things.removesuffix('s') if number == 1 else things}"


def some_of(names: Collection[str], most: int = _MOST_NAMED) -> str:
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(list(names)[:most]) + more
