"""Tracing a function's statements.

Python itself runs assignments and expressions, on stand-ins. This module takes over `if`, `for`,
`while`, `break`, `continue` and `return`: it writes their basic blocks, and traces each path once.
"""

import ast
import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from firth._compiler import checks, ir, syntax
from firth._compiler.builtin_functions import BUILTINS, Range, loop_items
from firth._compiler.errors import CompileError, Location
from firth._compiler.joins import Join, Variables, can_vary, loop_phis, outcomes, placeholder
from firth.errors import FirthError

_RESULT = "the result"

signature_of = functools.cache(inspect.signature)


def trace_call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Write a function's code at the current place, and return its result."""
    arguments = signature_of(function).bind(*args, **kwargs)
    arguments.apply_defaults()
    ir_function = ir.current.get()
    caller = ir_function.location
    result = _Tracer(function, arguments.arguments).trace()
    ir_function.location = caller
    return result


class _Loop(NamedTuple):
    """Where `continue` and `break` lead."""

    next_pass: Join
    end: Join


class _Tracer:
    """The trace of one call of one function."""

    def __init__(self, function: Any, arguments: Variables) -> None:
        self._ir = ir.current.get()
        self._definition = syntax.definition_of(function.__code__, function.__code__.co_filename)
        self._loops: list[_Loop] = []
        self._return = Join()
        self._conflicts: dict[str, str] = {}  # Why a variable has no value.
        # Locals and globals share one dict, because a comprehension in `eval` sees only globals.
        outer_names = self._definition.names - self._definition.local_names
        module = function.__globals__
        self._variables = {name: module[name] for name in outer_names if name in module}
        self._variables["__builtins__"] = {
            name: builtin
            for name, builtin in BUILTINS.items()
            if name not in self._definition.local_names
        }
        self._variables.update(arguments)
        self._location = syntax.location_of(function.__code__)

    def trace(self) -> Any:
        self._trace_block(self._definition.body)
        self._return.jump({_RESULT: None})
        try:
            return self._return.arrive_with(_RESULT)
        except TypeError as error:
            raise CompileError(str(error), self._location) from None

    def _evaluate(self, node: ast.stmt | ast.expr) -> Any:
        return eval(syntax.code_of(node, self._definition.file), self._variables)

    def _trace_block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if self._ir.block is None:
                return
            location = Location(self._definition.file, statement.lineno)
            self._ir.location = location
            try:
                self._trace_statement(statement)
            except (CompileError, FirthError):
                raise
            except Exception as error:
                raise CompileError(self._explain(error), location) from error

    def _explain(self, error: Exception) -> str:
        if isinstance(error, NameError) and error.name in self._definition.local_names:
            return self._why_unset(error.name)
        if isinstance(error, NameError):
            return f"{error.name} is neither defined nor one of a kernel's built-in functions"
        return str(error)

    def _why_unset(self, name: str) -> str:
        return self._conflicts.get(name, f"{name} is not assigned on every path that leads here")

    def _trace_statement(self, node: ast.stmt) -> None:
        match node:
            case ast.If():
                self._trace_if(node)
            case ast.For():
                items = loop_items(self._evaluate(node.iter))
                if isinstance(items, Range):
                    self._trace_for(node, items)
                else:
                    self._unroll(node, items)
            case ast.While():
                self._trace_while(node)
            case ast.Break():
                self._loops[-1].end.jump(self._variables)
            case ast.Continue():
                self._loops[-1].next_pass.jump(self._variables)
            case ast.Return():
                result = None if node.value is None else self._evaluate(node.value)
                self._return.jump({_RESULT: result})
            case _:
                self._evaluate(node)

    def _trace_if(self, node: ast.If) -> None:
        end = Join()
        before = self._variables
        for holds in outcomes(self._evaluate(node.test)):
            self._variables = dict(before)
            self._trace_block(node.body if holds else node.orelse)
            end.jump(self._variables)
        self._variables = end.arrive(self._conflicts)

    def _assign_target(self, node: ast.For, item: Any) -> None:
        self._variables[syntax.LOOP_ITEM] = item
        self._evaluate(syntax.target_assignment(node))
        del self._variables[syntax.LOOP_ITEM]

    def _unroll(self, node: ast.For, items: tuple[Any, ...]) -> None:
        """Write the loop's body once for each item."""
        end = Join()
        for item in items:
            if self._ir.block is None:
                break
            loop = _Loop(Join(), end)
            self._loops.append(loop)
            self._assign_target(node, item)
            self._trace_block(node.body)
            self._loops.pop()
            self._meet_jumps_to(loop.next_pass)
        self._meet_jumps_to(end)

    def _meet_jumps_to(self, join: Join) -> None:
        if join.paths:
            join.jump(self._variables)
            self._variables = join.arrive(self._conflicts)

    def _trace_for(self, node: ast.For, items: Range) -> None:
        # The counter is apart from the loop's target, which the body is free to assign.
        counter = f"the counter of line {node.lineno}"
        self._variables[counter] = items.start

        def start_pass() -> None:
            self._assign_target(node, items.item_at(self._variables[counter]))
            self._variables[counter] += items.step

        assigned = (counter, *syntax.names_assigned(node))
        self._trace_loop(
            node, assigned, lambda: items.includes(self._variables[counter]), start_pass
        )
        self._variables.pop(counter, None)

    def _trace_while(self, node: ast.While) -> None:
        def start_pass() -> None:
            if checks.is_on():
                checks.stop_if_another_thread_failed()

        assigned = syntax.names_assigned(node)
        self._trace_loop(node, assigned, lambda: self._evaluate(node.test), start_pass)

    def _trace_loop(
        self,
        node: ast.For | ast.While,
        assigned: tuple[str, ...],
        condition: Callable[[], Any],
        start_pass: Callable[[], None],
    ) -> None:
        """Write a loop whose body may assign the variables in `assigned`.

        Their values at the top of the loop depend on the body, which is yet to be traced. So the
        body is traced on placeholders, and the phis that define those are inserted afterwards.
        """
        loop = _Loop(Join(), Join())
        loop.next_pass.jump(self._variables)
        self._ir.start_block(loop.next_pass.label)
        first_line = len(self._ir.lines)
        carried = self._carry(assigned)
        at_top = dict(self._variables)

        self._loops.append(loop)
        self._ir.loop_depth += 1
        for holds in outcomes(condition()):
            if holds:
                start_pass()
                self._trace_block(node.body)
                loop.next_pass.jump(self._variables)
            else:
                loop.end.jump(at_top)
        self._ir.loop_depth -= 1
        self._loops.pop()

        phis = []
        for name in carried:
            if any(name not in path for path in loop.next_pass.paths):
                raise TypeError(self._why_unset(name))
            incoming = [path[name] for path in loop.next_pass.paths]
            phis += loop_phis(name, at_top[name], incoming, loop.next_pass.blocks)
        self._ir.lines[first_line:first_line] = phis
        self._variables = loop.end.arrive(self._conflicts)

    def _carry(self, assigned: tuple[str, ...]) -> list[str]:
        """Give a placeholder to each variable that one pass hands to the next, and list them."""
        carried = []
        for name in assigned:
            if name not in self._variables:
                continue
            initial = self._variables.pop(name)
            if can_vary(initial):
                self._variables[name] = placeholder(initial)
                carried.append(name)
            else:
                self._conflicts[name] = (
                    f"{name} is assigned in a loop, and only numbers, vectors and tuples of them "
                    "can change from one pass to the next"
                )
        return carried
