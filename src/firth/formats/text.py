"""word2vec's text format: a header, then a word and its numbers on each line."""

from pathlib import Path

from firth.errors import InputError
from firth.model.model import Model

_NUMBERS_AT_ONCE = 1 << 22


def write_word2vec(model: Model, path: Path) -> None:
    import polars

    keys = list(map(str, model.words))
    for key in keys:
        if key.encode().split() != [key.encode()]:
            raise InputError(
                f"word2vec's format cannot hold the word {key!r}: it ends a word at white space."
            )
    with path.open("wb") as file:
        file.write(f"{len(model)} {model.dim}\n".encode())
        rows = _NUMBERS_AT_ONCE // model.dim + 1
        for start in range(0, len(model), rows):
            # Polars writes the fewest digits that read back as the same float32.
            table = polars.DataFrame(model.matrix[start : start + rows], orient="row")
            table.insert_column(0, polars.Series("word", keys[start : start + rows]))
            table.write_csv(file, include_header=False, separator=" ", quote_style="never")
