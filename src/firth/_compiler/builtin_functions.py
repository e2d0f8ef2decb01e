"""The built-in functions that a kernel sees, in versions that work on stand-ins.

Those whose names start with two underscores are called by the code that `syntax.py` rewrites.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, NoReturn

from firth._compiler import checks, ir
from firth._compiler.arrays import Array
from firth._compiler.joins import choose, truth
from firth._compiler.numbers import (
    BOOL,
    FLOAT_KINDS,
    UNSIGNED,
    StandIn,
    Value,
    double,
    greatest,
    kind_of,
    least,
    signed,
)


@dataclass(frozen=True, eq=False)
class Range:
    """What a compiled `for` loop goes through: a counter, and the item for each of its values."""

    start: Any
    stop: Any
    step: Any = 1
    item_at: Callable[[Any], Any] = lambda counter: counter

    def includes(self, counter: Any) -> Any:
        """Tell whether a counter has yet to reach the stop."""
        if isinstance(self.step, Value):
            is_rising, is_falling = self.step > 0, self.step < 0
            return (is_rising & (counter < self.stop)) | (is_falling & (counter > self.stop))
        return counter < self.stop if self.step > 0 else counter > self.stop

    def __iter__(self) -> Iterator[Any]:
        """Unroll it, as a comprehension or `tuple` does."""
        if any(isinstance(limit, Value) for limit in (self.start, self.stop, self.step)):
            raise TypeError("only a `for` statement can go through a range that is not constant")
        return map(self.item_at, range(self.start, self.stop, self.step))

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("ranges cannot be compared in a kernel")


class _Iterator:
    """The result of `zip`, `enumerate` or `reversed`.

    Python would find it empty the second time. A trace cannot tell which use will come second, so
    it allows only one.
    """

    def __init__(self, items: Range | tuple[Any, ...]) -> None:
        self._items = items
        self._loop_depth = ir.current.get().loop_depth
        self._is_used = False

    def take(self) -> Range | tuple[Any, ...]:
        if self._is_used or ir.current.get().loop_depth != self._loop_depth:
            raise TypeError("an iterator can be used only once. Make a tuple of it")
        self._is_used = True
        return self._items

    def __iter__(self) -> Iterator[Any]:
        return iter(self.take())


def loop_items(iterable: Any) -> Range | tuple[Any, ...]:
    """Return a `Range` for a loop that is compiled, or the items of one that is unrolled."""
    if isinstance(iterable, _Iterator):
        return iterable.take()
    if isinstance(iterable, Array):
        return Range(0, iterable.length, 1, iterable.__getitem__)
    if isinstance(iterable, Range):
        return iterable
    if isinstance(iterable, (tuple, list, range)):
        return tuple(iterable)
    raise TypeError(f"a kernel cannot loop over {type(iterable).__name__}")


def _range_limit(limit: Any) -> Any:
    if kind_of(limit) in FLOAT_KINDS:
        raise TypeError("range takes only integers")
    return signed(limit) if isinstance(limit, Value) else int(limit)


def _range(*arguments: Any) -> Range:
    if not 1 <= len(arguments) <= 3:
        raise TypeError("range takes one to three arguments")
    limits = [_range_limit(argument) for argument in arguments]
    counted = Range(0, *limits) if len(limits) == 1 else Range(*limits)
    message = "a range's step cannot be 0"
    if not isinstance(counted.step, Value):
        if counted.step == 0:
            raise TypeError(message)
    elif checks.is_on():
        checks.require((counted.step != 0).name, message)
    return counted


def _enumerate(iterable: Any, start: Any = 0) -> _Iterator:
    items = loop_items(iterable)
    if isinstance(items, tuple):
        return _Iterator(tuple((start + index, item) for index, item in enumerate(items)))

    def numbered(counter: Any) -> tuple[Any, Any]:
        passes_done = (counter - items.start) // items.step
        return start + passes_done, items.item_at(counter)

    return _Iterator(replace(items, item_at=numbered))


def _zip(*iterables: Iterable[Any], strict: bool = False) -> _Iterator:
    return _Iterator(tuple(zip(*iterables, strict=strict)))


def _reversed(sequence: Any) -> _Iterator:
    items = loop_items(sequence)
    if isinstance(items, tuple):
        return _Iterator(items[::-1])
    if isinstance(items.step, Value) or items.step != 1:
        raise TypeError("only a range whose step is 1 can be reversed in a kernel")
    return _Iterator(Range(items.stop - 1, items.start - 1, -1, items.item_at))


def _len(sequence: Any) -> Any:
    return sequence.length if isinstance(sequence, Array) else len(sequence)


def _min(first: Any, *others: Any) -> Any:
    return least(first, *others) if others else least(*first)


def _max(first: Any, *others: Any) -> Any:
    return greatest(first, *others) if others else greatest(*first)


def _int(number: Any) -> Any:
    if not isinstance(number, Value):
        return int(number)
    return number if number.kind == UNSIGNED else signed(number)


def _float(number: Any) -> Any:
    return double(number) if isinstance(number, Value) else float(number)


def _is_bool(thing: Any) -> bool:
    return isinstance(thing, Value) and thing.kind == BOOL


def _and(left: Any, right: Callable[[], Any]) -> Any:
    # The constant merges with a right operand of any kind, which the bool itself would not.
    return choose(left, right, lambda: False if _is_bool(left) else left)


def _or(left: Any, right: Callable[[], Any]) -> Any:
    return choose(left, lambda: True if _is_bool(left) else left, right)


def _not(condition: Any) -> Any:
    return choose(condition, lambda: False, lambda: True)


def _attribute(owner: Any, name: str) -> Any:
    """Read an attribute. A method is refused unless its owner, like a tuple, cannot change."""
    if isinstance(owner, Array) and name == "shape":
        return (owner.length, *owner.shape[1:])
    if isinstance(owner, Array) and name == "ndim":
        return owner.ndim
    if isinstance(owner, (StandIn, Range)):
        raise TypeError(f"a kernel cannot use .{name} of an array, a number, a vector or a range")
    attribute = getattr(owner, name)
    if callable(attribute) and not isinstance(owner, (tuple, ModuleType)):
        raise TypeError(f"a kernel cannot call the method {type(owner).__name__}.{name}")
    return attribute


def _array(target: Any) -> Array:
    """Pass on the object whose item is being assigned."""
    if not isinstance(target, Array):
        raise TypeError(
            f"a kernel can assign only to items of the arrays that it is given, "
            f"not to those of a {type(target).__name__}"
        )
    return target


def _immutable(target: Any) -> Any:
    """Pass on the left side of an augmented assignment, such as `+=`."""
    if hasattr(target, "__iadd__"):
        raise TypeError(f"a kernel cannot change a {type(target).__name__} in place")
    return target


BUILTINS: dict[str, Any] = {
    "abs": abs,
    "bool": truth,
    "divmod": divmod,
    "enumerate": _enumerate,
    "float": _float,
    "int": _int,
    "len": _len,
    "list": list,
    "max": _max,
    "min": _min,
    "range": _range,
    "reversed": _reversed,
    "sum": sum,
    "tuple": tuple,
    "zip": _zip,
    "__and": _and,
    "__array": _array,
    "__attribute": _attribute,
    "__choose": choose,
    "__immutable": _immutable,
    "__not": _not,
    "__or": _or,
    "__truth": truth,
}
