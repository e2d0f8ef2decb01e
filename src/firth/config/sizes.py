"""Numbers of bytes, as people write them."""

import re

_SIZE = re.compile(r"(\d{1,18}(?:\.\d*)?|\.\d+)\s*([kmgt]?)(i?)b?")
_POWERS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}
_SMALLEST = 10**6  # Whoever types a smaller number has left out the unit.


def parse_size(value: object) -> int:
    """Turn a text such as 2GB or 512MiB into a number of bytes."""
    match = _SIZE.fullmatch(str(value).strip().lower())
    if match:
        number, prefix, binary_mark = match.groups()
        base = 1024 if binary_mark else 1000
        size = int(float(number) * base ** _POWERS[prefix])
        if size >= _SMALLEST:
            return size
    raise ValueError("a size with its unit, such as 2GB or 500MB")


def shown_size(size: float) -> str:
    """Write a number of bytes in GB or MB."""
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
