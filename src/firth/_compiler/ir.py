"""The text of the LLVM function that is being written."""

import itertools
from contextvars import ContextVar


class Function:
    def __init__(self) -> None:
        self.lines, self.declarations = ["entry:"], dict[str, None]()
        self.block: str | None = "entry"  # None after a jump, where no code can be reached.
        self._numbers = itertools.count()

    def name(self) -> str:
        return f"n{next(self._numbers)}"

    def start(self, block: str) -> None:
        self.lines.append(f"{block}:")
        self.block = block

    def end(self, jump: str) -> None:
        self.lines.append(jump)
        self.block = None

    def module(self) -> str:
        start = "define void @kernel(ptr %arguments) nounwind {"
        return "\n".join([*self.declarations, start, *self.lines, "}"])


current: ContextVar[Function] = ContextVar("function")


def emit(instruction: str) -> str:
    """Returns the name of its result."""
    function = current.get()
    name = f"%{function.name()}"
    function.lines.append(f"{name} = {instruction}")
    return name


def effect(instruction: str) -> None:
    current.get().lines.append(instruction)


def call(result: str, name: str, *arguments: tuple[str, str]) -> str:
    """The instruction that calls an outside function. Each argument is a type and a value."""
    kinds = ", ".join(kind for kind, _ in arguments)
    current.get().declarations[f"declare {result} @{name}({kinds})"] = None
    return f"call {result} @{name}({', '.join(map(' '.join, arguments))})"
