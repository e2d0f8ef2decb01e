"""Giving documents their files' fields, and keeping those that `--where` asks for."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import parse

from firth._io.messages import counted, note, some_of, warn
from firth.errors import InputError, SettingsError
from firth.text.documents import Document
from firth.text.fields.cells import Fields, fields_of
from firth.text.fields.metadata import spellings
from firth.text.request import Request

_EXAMPLES = 8


@functools.cache
def name_pattern(typed: str) -> Any:
    try:
        pattern = parse.compile(typed.replace("\\", "/"))
        pattern.parse("")  # It is compiled on first use.
    except (ValueError, KeyError, NotImplementedError) as error:
        raise SettingsError(f"--names {typed} is not a pattern: {error}.") from None
    if not pattern.named_fields:
        raise SettingsError(f'--names {typed} names no field, as "{{year:d}}_{{author}}.txt" does.')
    return pattern


def with_file_fields(
    path: str, documents: Iterable[Document], request: Request
) -> Iterator[Document]:
    """What the user says of a file goes before what the file says."""
    *_, folder, name = ["", *path.replace("\\", "/").split("/")]
    own, given = fields_of([("file", name), ("folder", folder)]), _given_fields(path, request)
    for document in documents:
        yield document._replace(fields={**own, **document.fields, **given})


def _given_fields(path: str, request: Request) -> Fields:
    fields: dict[str, str] = {}
    if names := request.selecting.names:
        fitting = (
            own for own in spellings(path) if own.count("/") == names.replace("\\", "/").count("/")
        )
        found = next(filter(None, map(name_pattern(names).parse, fitting)), None)
        request.findings.named[path] = found is not None
        fields |= fields_of(found.named.items()) if found else {}
    if request.metadata:
        row = request.findings.rows[path] = request.metadata.row_of(path)
        fields |= {} if row is None else request.metadata.rows[row]
    return fields


def is_selected(fields: Fields, request: Request) -> bool:
    findings, is_kept = request.findings, True
    findings.fields.update(fields.keys())
    for condition in request.conditions:
        value = fields.get(condition.name)
        is_kept &= value is not None and condition.holds(value)
        if value and len(findings.values) < _EXAMPLES * len(request.conditions):
            findings.values[condition.name, value] = None
    findings.documents.update(("seen", "kept") if is_kept else ("seen",))
    return is_kept


def selected(documents: Iterator[Document], request: Request) -> Iterator[Document]:
    if not request.conditions:
        return documents
    return (document for document in documents if is_selected(document.fields, request))


def tell_findings(name: str, request: Request, is_whole: bool = True) -> None:
    """`is_whole` is false if the reading stopped before the corpus's end."""
    findings = request.findings
    if counts := [counted(number, kind) for kind, number in (+findings.unwrapped).items()]:
        note(f"unwrapped {' and '.join(counts)}; --segment line keeps the lines", request.quiet)
    if request.selecting.names:
        _tell_names(name, request)
    if request.selecting.metadata:
        _tell_metadata(name, request, is_whole)
    if request.conditions and findings.documents:
        _tell_selection(name, request)


def _tell_names(name: str, request: Request) -> None:
    named, pattern = request.findings.named, request.selecting.names
    if not named:
        raise SettingsError(f"--names applies to files, and not to {name}.")
    others = [path for path, is_matched in named.items() if not is_matched]
    if len(others) == len(named):
        raise InputError(f"--names {pattern} matches no name. They are: {some_of(others, 3)}.")
    if others:
        warn(f"--names does not match these, so they lack its fields: {some_of(others)}")


def _tell_metadata(name: str, request: Request, is_whole: bool) -> None:
    rows, metadata = request.findings.rows, request.metadata
    if not rows or not metadata:
        raise SettingsError(f"--metadata applies to files, and not to {name}.")
    others = [path for path, row in rows.items() if row is None]
    if len(others) == len(rows):
        raise InputError(
            f"no column of {metadata.name} holds the files' names, which are: {some_of(others, 3)}."
        )
    if others:
        warn(f"{metadata.name} has no row for these, so they lack its fields: {some_of(others)}")
    if is_whole and (unused := metadata.rows_without_file(rows)):
        warn(f"{metadata.name} has rows for files that are not in the corpus: {some_of(unused)}")


def no_such_field(field: str, name: str, fields: Iterable[str]) -> InputError:
    return InputError(
        f'{name} has no field or column "{field}". Its fields are: '
        f"{some_of(sorted(fields)) or 'none'}. --names and --metadata add others."
    )


def _tell_selection(name: str, request: Request) -> None:
    findings = request.findings
    seen, kept = findings.documents["seen"], findings.documents["kept"]
    for field in dict.fromkeys(condition.name for condition in request.conditions):
        if not findings.fields[field]:
            raise no_such_field(field, name, findings.fields)
        if lacking := seen - findings.fields[field]:
            warn(f"--where leaves out {counted(lacking, 'documents')} with no {field}.")
    if not kept:
        asked = " --where ".join(request.selecting.where or ())
        values = some_of([f"{field}={value}" for field, value in findings.values])
        raise InputError(f"--where {asked} selects nothing. {name} has, for example, {values}.")
    note(f"--where keeps {kept:,} of {counted(seen, 'documents')}", request.quiet)
