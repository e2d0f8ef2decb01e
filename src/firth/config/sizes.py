"""Numbers of bytes, as people write them."""

import re

_SIZE = re.compile(r"(\d{1,18}(?:\.\d*)?|\.\d+)\s*([kmgt]?)(i?)b?")


def parse_size(value: object) -> int:
    match = _SIZE.fullmatch(str(value).strip().lower())
    size = match and float(match[1]) * (1024 if match[3] else 1000) ** " kmgt".index(
        match[2] or " "
    )
    if not size or size < 1e6:
        raise ValueError("a size with its unit, such as 2GB or 500MB")
    return int(size)


def shown_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
