"""Keeping the documents that `--where` asks for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from firth._io.messages import counted, note, some_of, warn
from firth.errors import InputError
from firth.text.documents import Document
from firth.text.fields.cells import Condition, Fields

_EXAMPLES = 8


class Selection:
    def __init__(self, where: Sequence[str]) -> None:
        self._where = where
        self.conditions = list(map(Condition.of, where))
        self._documents, self._fields = Counter[str](), Counter[str]()
        self._values: dict[tuple[str, str], None] = {}

    def keeps(self, fields: Fields) -> bool:
        is_kept = True
        self._fields.update(fields.keys())
        for condition in self.conditions:
            value = fields.get(condition.name)
            is_kept &= value is not None and condition.holds(value)
            if value and len(self._values) < _EXAMPLES * len(self.conditions):
                self._values[condition.name, value] = None
        self._documents.update(("seen", "kept") if is_kept else ("seen",))
        return is_kept

    def apply(self, documents: Iterator[Document]) -> Iterator[Document]:
        if not self.conditions:
            return documents
        return (document for document in documents if self.keeps(document.fields))

    def merge(self, other: "Selection") -> None:
        self._documents += other._documents
        self._fields += other._fields
        self._values |= other._values

    def report(self, corpus: str, quiet: bool) -> None:
        seen, kept = self._documents["seen"], self._documents["kept"]
        if not seen:
            return
        for field in dict.fromkeys(condition.name for condition in self.conditions):
            if not self._fields[field]:
                raise no_such_field(field, corpus, self._fields)
            if lacking := seen - self._fields[field]:
                warn(f"--where leaves out {counted(lacking, 'documents')} with no {field}.")
        if not kept:
            asked = " --where ".join(self._where)
            values = some_of([f"{field}={value}" for field, value in self._values])
            raise InputError(
                f"--where {asked} selects nothing. {corpus} has, for example, {values}."
            )
        note(f"--where keeps {kept:,} of {counted(seen, 'documents')}", quiet)


def no_such_field(field: str, corpus: str, fields: Iterable[str]) -> InputError:
    return InputError(
        f'{corpus} has no field or column "{field}". Its fields are: '
        f"{some_of(sorted(fields)) or 'none'}. --names and --metadata add others."
    )
