"""What came to light while a corpus was read, to be told once at the end."""

from collections import Counter
from dataclasses import dataclass, field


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
