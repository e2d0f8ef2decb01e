"""Branches, and the places where paths through a kernel meet again.

In the IR a name is assigned once. So where two paths meet, a variable that differs between them
gets a *phi* instruction, which takes the value from whichever block was left. A phi has one type,
so the variable must have the same kind on every path. A tuple gets a phi for each of its parts.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from firth._compiler import ir
from firth._compiler.numbers import (
    BOOL,
    KINDS,
    Bundle,
    Value,
    converted,
    fits,
    is_number,
    kind_of,
    literal,
    llvm_type,
)

Variables = dict[str, Any]


class ConflictError(TypeError):
    """What two paths hold cannot be merged."""


def truth(thing: Any) -> Any:
    """Return `bool(thing)`, which is a `Value` if only the running kernel can know it."""
    if isinstance(thing, Value):
        return converted(thing, BOOL)
    if thing is None or is_number(thing) or isinstance(thing, (tuple, list, str)):
        return bool(thing)
    raise TypeError(f"{type(thing).__name__} cannot be a condition")


def outcomes(condition: Any) -> Iterator[bool]:
    """Branch on a condition. Yield each possible outcome while its block is being written."""
    condition = truth(condition)
    if not isinstance(condition, Value):
        yield condition
        return
    function = ir.current.get()
    if_true, if_false = function.new_name(), function.new_name()
    function.end_block(f"br {condition.typed}, label %{if_true}, label %{if_false}")
    function.start_block(if_true)
    yield True
    function.start_block(if_false)
    yield False


def choose(condition: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """Write `if_true() if condition else if_false()`."""
    condition = truth(condition)
    if not isinstance(condition, Value):
        return if_true() if condition else if_false()
    join = Join()
    for holds in outcomes(condition):
        join.jump({"this choice": if_true() if holds else if_false()})
    return join.arrive_with("this choice")


class Join:
    """A block that several paths jump to, each with its own variables."""

    def __init__(self) -> None:
        self.label = ir.current.get().new_name()
        self.blocks: list[str] = []  # The last block of each path.
        self.paths: list[Variables] = []

    def jump(self, variables: Variables) -> None:
        """End the current block with a jump here, unless it has ended already."""
        function = ir.current.get()
        if function.block:
            self.blocks.append(function.block)
            self.paths.append(dict(variables))
            function.end_block(f"br label %{self.label}")

    def arrive(self, conflicts: dict[str, str]) -> Variables:
        """Go on writing here, and return the variables that have a value on every path.

        One that cannot be merged is left out, which is an error only if the kernel reads it later.
        The reason is put in `conflicts`.
        """
        if not self.paths:
            return {}
        ir.current.get().start_block(self.label)
        variables = {}
        for name in self.paths[0]:
            if all(name in path for path in self.paths):
                try:
                    variables[name] = _merge(name, [path[name] for path in self.paths], self.blocks)
                except ConflictError as conflict:
                    conflicts[name] = str(conflict)
        return variables

    def arrive_with(self, name: str) -> Any:
        """Go on writing here, and return the one variable that the paths bring."""
        if not self.paths:
            raise TypeError("this never ends")
        ir.current.get().start_block(self.label)
        return _merge(name, [path[name] for path in self.paths], self.blocks)


def _parts(thing: Any) -> Sequence[Any] | None:
    if isinstance(thing, Bundle):
        return thing.parts
    return thing if isinstance(thing, (tuple, list)) else None


def with_parts(original: Any, parts: list[Any]) -> Any:
    """Make a tuple, named tuple, list or bundle of the original's type."""
    if hasattr(original, "_make"):
        return original._make(parts)
    return type(original)(tuple(parts))


def _matching_parts(name: str, things: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Group the first parts of several tuples, then the second parts, and so on."""
    all_parts = [_parts(thing) or () for thing in things]
    if len(set(map(type, things))) > 1 or len(set(map(len, all_parts))) > 1:
        raise ConflictError(f"{name} has different types or lengths on different paths")
    return list(zip(*all_parts, strict=True))


def _merge(name: str, things: Sequence[Any], blocks: list[str]) -> Any:
    first = things[0]
    if all(thing is first for thing in things):
        return first
    if _parts(first) is not None:
        parts = [_merge(name, group, blocks) for group in _matching_parts(name, things)]
        return with_parts(first, parts)
    _require_numbers(name, things)
    values = [thing for thing in things if isinstance(thing, Value)]
    kind = values[0].kind if values else max(map(kind_of, things), key=KINDS.index)
    return Value(kind, ir.emit(_phi(name, kind, things, blocks)))


def _require_numbers(name: str, things: Sequence[Any]) -> None:
    for thing in things:
        if not is_number(thing):
            found = "None" if thing is None else type(thing).__name__
            raise ConflictError(
                f"{name} is {found} on one path and something else on another. "
                "Only numbers, vectors and tuples of them can differ between paths"
            )


def _phi(name: str, kind: str, numbers: Sequence[Any], blocks: list[str]) -> str:
    """Return a phi instruction. A constant takes the phi's kind, if that keeps its value."""
    incoming = []
    for number, block in zip(numbers, blocks, strict=True):
        if isinstance(number, Value) and number.kind == kind:
            incoming.append(f"[{number.name}, %{block}]")
        elif not isinstance(number, Value) and fits(number, kind):
            incoming.append(f"[{literal(number, kind)}, %{block}]")
        else:
            other = number.kind if isinstance(number, Value) else number
            raise ConflictError(
                f"{name} is {kind} on one path and {other} on another. Convert one of them"
            )
    return f"phi {llvm_type(kind)} {', '.join(incoming)}"


def can_vary(thing: Any) -> bool:
    """Tell whether a variable that holds this can change from one pass of a loop to the next."""
    parts = _parts(thing)
    return is_number(thing) if parts is None else all(map(can_vary, parts))


def placeholder(initial: Any) -> Any:
    """Name a variable's value at the top of a loop, before the loop's body has been traced."""
    parts = _parts(initial)
    if parts is None:
        return Value(kind_of(initial), f"%{ir.current.get().new_name()}")
    return with_parts(initial, [placeholder(part) for part in parts])


def loop_phis(name: str, at_top: Any, things: Sequence[Any], blocks: list[str]) -> list[str]:
    """Return the instructions that define a `placeholder`, from what each block brings to it."""
    if isinstance(at_top, Value):
        _require_numbers(name, things)
        return [f"{at_top.name} = {_phi(name, at_top.kind, things, blocks)}"]
    lines = []
    for part_at_top, *parts in _matching_parts(name, [at_top, *things]):
        lines += loop_phis(name, part_at_top, parts, blocks)
    return lines
