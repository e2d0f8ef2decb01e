"""Branches, loops and calls. Python itself runs a kernel's other statements."""

import ast
import builtins
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from firth._compiler import ir
from firth._compiler.arrays import Array
from firth._compiler.numbers import BOOL, Value, converted, greatest, kind_of, least, llvm_type
from firth._compiler.syntax import body_of, code_of, names_assigned

Names = dict[str, Any]


@dataclass(frozen=True)
class _Range:
    """Its step is positive."""

    start: Any
    stop: Any
    step: Any = 1
    item: Callable[[Any], Any] = lambda at: at

    def __iter__(self) -> Iterator[Any]:  # A comprehension is unrolled.
        return map(self.item, range(self.start, self.stop, self.step))


class _Join:
    """A place that several ways lead to, each with its own values."""

    def __init__(self) -> None:
        self.label, self.ways = ir.current.get().name(), list[tuple[str, Names]]()

    def jump(self, names: Names) -> None:
        function = ir.current.get()
        if function.block:
            self.ways.append((function.block, dict(names)))
            function.end(f"br label %{self.label}")

    def arrive(self) -> Names:
        """Go on from here, with the names that every way has."""
        if not self.ways:
            return {}
        ir.current.get().start(self.label)
        blocks, (first, *others) = zip(*self.ways, strict=True)
        for name, value in list(first.items()):
            for other in others:
                if name not in other:
                    del first[name]
                    break
                if other[name] is not value and all(name in own for own in others):
                    first[name] = _merged(name, [value, *(own[name] for own in others)], blocks)
                    break
        return dict(first)


def _like(model: tuple[Any, ...], parts: list[Any]) -> Any:
    return getattr(model, "_make", type(model))(parts)


def _phi(name: str, kind: str, values: list[Any], blocks: tuple[str, ...]) -> str:
    for value in values:
        if isinstance(value, Value) and value.kind != kind:
            raise TypeError(f"{name} is {kind} on one way through the kernel, and {value.kind} too")
    ways = zip(values, blocks, strict=True)
    return f"phi {llvm_type(kind)} " + ", ".join(
        f"[{converted(value, kind).name}, %{block}]" for value, block in ways
    )


def _merged(name: str, values: list[Any], blocks: tuple[str, ...]) -> Any:
    if all(own is values[0] for own in values):
        return values[0]
    if isinstance(values[0], tuple):
        parts = zip(*values, strict=True)
        return _like(values[0], [_merged(name, list(own), blocks) for own in parts])
    kind = kind_of(next((own for own in values if isinstance(own, Value)), values[0]))
    return Value(kind, ir.emit(_phi(name, kind, values, blocks)))


def _leaves(value: Any) -> list[Any]:
    return [leaf for own in value for leaf in _leaves(own)] if isinstance(value, tuple) else [value]


def _unknown_like(value: Any) -> Any:
    if isinstance(value, tuple):
        return _like(value, list(map(_unknown_like, value)))
    return Value(kind_of(value), f"%{ir.current.get().name()}")


def _truth(value: Any) -> Any:
    return converted(value, BOOL) if isinstance(value, Value) else bool(value)


def _sides(condition: Any) -> Iterator[bool]:
    """Each outcome that is possible, while its code is being written."""
    if not isinstance(condition := _truth(condition), Value):
        yield condition
        return
    function = ir.current.get()
    then, otherwise = function.name(), function.name()
    function.end(f"br {condition.typed}, label %{then}, label %{otherwise}")
    for label in (then, otherwise):
        function.start(label)
        yield label == then


def _choose(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    if not isinstance(condition, Value):
        return then() if condition else otherwise()
    join = _Join()
    for holds in _sides(condition):
        join.jump({"a choice": then() if holds else otherwise()})
    return join.arrive()["a choice"]


_BUILTINS = vars(builtins) | {
    "__choose": _choose,
    "__truth": _truth,
    "len": lambda own: own.shape[0] if isinstance(own, Array) else len(own),
    "min": least,
    "max": greatest,
    "range": lambda *limits: _Range(*limits) if limits[1:] else _Range(0, *limits),
    "enumerate": lambda own: (
        _Range(0, own.shape[0], 1, lambda at: (at, own[at]))
        if isinstance(own, Array)
        else tuple(enumerate(own))
    ),
}


class _Loop(NamedTuple):
    again: _Join
    done: _Join


class _Call:
    """One use of a function. Its code is written in place."""

    def __init__(self, function: Any, arguments: Names) -> None:
        self._file, self._end = function.__code__.co_filename, _Join()
        self._names: Names = function.__globals__ | {"__builtins__": _BUILTINS} | arguments
        self._loops: list[_Loop] = []
        self._run(body_of(function.__code__))
        self._end.jump({"the result": None})
        self.result = self._end.arrive()["the result"]

    def _evaluate(self, node: ast.stmt | ast.expr) -> Any:
        return eval(code_of(node, self._file), self._names)

    def _run(self, statements: list[ast.stmt]) -> None:
        for node in statements:
            if ir.current.get().block:
                self._run_one(node)

    def _run_one(self, node: ast.stmt) -> None:
        match node:
            case ast.If():
                self._branch(node)
            case ast.For():
                self._count(node)
            case ast.While():
                self._repeat(node, [], lambda: self._evaluate(node.test), lambda: None)
            case ast.Break():
                self._loops[-1].done.jump(self._names)
            case ast.Continue():
                self._loops[-1].again.jump(self._names)
            case ast.Return():
                self._end.jump({"the result": node.value and self._evaluate(node.value)})
            case _:
                self._evaluate(node)

    def _branch(self, node: ast.If) -> None:
        join, before = _Join(), self._names
        for holds in _sides(self._evaluate(node.test)):
            self._names = dict(before)
            self._run(node.body if holds else node.orelse)
            join.jump(self._names)
        self._names = join.arrive()

    def _count(self, node: ast.For) -> None:
        items = self._evaluate(node.iter)
        if isinstance(items, Array):
            items = _Range(0, items.shape[0], 1, items.__getitem__)
        if not isinstance(items, _Range):  # Unrolled, so there is nothing to break out of.
            outer, self._loops = self._loops, []
            for item in items:
                self._assign(node.target, item)
                self._run(node.body)
            self._loops = outer
            return
        counter = f"the counter of line {node.lineno}"
        self._names[counter] = items.start

        def advance() -> None:
            self._assign(node.target, items.item(self._names[counter]))
            self._names[counter] += items.step

        self._repeat(node, [counter], lambda: self._names[counter] < items.stop, advance)

    def _assign(self, target: ast.expr, item: Any) -> None:
        self._names["__item"] = item
        self._evaluate(target)
        del self._names["__item"]

    def _repeat(
        self,
        node: ast.For | ast.While,
        counters: list[str],
        goes_on: Callable[[], Any],
        advance: Callable[[], None],
    ) -> None:
        function, loop = ir.current.get(), _Loop(_Join(), _Join())
        loop.again.jump(self._names)
        function.start(loop.again.label)
        header, names = len(function.lines), [*counters, *names_assigned(node)]
        carried = {own: _unknown_like(self._names[own]) for own in names if own in self._names}
        before = self._names | carried
        self._names = dict(before)
        self._loops.append(loop)
        for holds in _sides(goes_on()):
            if holds:
                advance()
                self._run(node.body)
                loop.again.jump(self._names)
            else:
                loop.done.jump(before)
        self._loops.pop()
        blocks, ways = zip(*loop.again.ways, strict=True)
        function.lines[header:header] = [
            f"{own.name} = {_phi(name, own.kind, values, blocks)}"
            for name, value in carried.items()
            for own, *values in zip(_leaves(value), *(_leaves(w[name]) for w in ways), strict=True)
        ]
        self._names = loop.done.arrive()


def write_call(function: Callable[..., Any], *arguments: Any) -> Any:
    code = inspect.unwrap(function).__code__
    names = dict(zip(code.co_varnames[: code.co_argcount], arguments, strict=True))
    return _Call(function, names).result
