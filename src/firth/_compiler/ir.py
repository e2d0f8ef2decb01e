"""The LLVM function that a trace is writing, as lines of text.

A function is a list of *basic blocks*. Each has a label, some instructions, and a jump or a return
at its end. An instruction's result gets a new name, such as `%n7`, that is never assigned again.
"""

import itertools
from contextvars import ContextVar
from typing import NamedTuple

from firth._compiler.errors import Location


class Check(NamedTuple):
    """A test that checked mode makes while the kernel runs, and what to say if it fails."""

    location: Location
    message: str


class Function:
    """The function's text so far, and what the trace has learned on the way."""

    def __init__(self, location: Location, is_checked: bool) -> None:
        self.lines = ["entry:"]
        self.declarations: set[str] = set()
        self.block: str | None = "entry"  # None after a jump, where no code can be reached.
        self.location = location  # The statement that is being traced.
        self.loop_depth = 0  # How many loops enclose that statement, unrolled ones aside.
        self.is_checked = is_checked
        self.checks: list[Check] = []
        self.written_arrays: dict[str, Location] = {}  # Each argument, and its first store.
        self._numbers = itertools.count()

    def new_name(self) -> str:
        return f"n{next(self._numbers)}"

    def start_block(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.block = label

    def end_block(self, jump: str) -> None:
        self.lines.append(jump)
        self.block = None

    def module_text(self) -> str:
        header = "define void @kernel(ptr %frame) nounwind {"
        return "\n".join([*sorted(self.declarations), header, *self.lines, "}"])


current: ContextVar[Function] = ContextVar("function")


def is_tracing() -> bool:
    return current.get(None) is not None


def emit(instruction: str) -> str:
    """Write an instruction that has a result, and return the result's name."""
    function = current.get()
    name = f"%{function.new_name()}"
    function.lines.append(f"{name} = {instruction}")
    return name


def emit_void(instruction: str) -> None:
    """Write an instruction that has no result."""
    current.get().lines.append(instruction)


def call(result_type: str, name: str, *arguments: tuple[str, str]) -> str:
    """Declare an outside function, and return the instruction that calls it.

    Each argument is a type and a value.
    """
    types = ", ".join(argument_type for argument_type, _ in arguments)
    current.get().declarations.add(f"declare {result_type} @{name}({types})")
    operands = ", ".join(" ".join(argument) for argument in arguments)
    return f"call {result_type} @{name}({operands})"
