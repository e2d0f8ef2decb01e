"""Reading a kernel's source: which syntax it may use, and how that is rewritten for tracing.

Python lets a class overload `+` or `<`, but not `and`, `or`, `not` or `a if b else c`. These become
calls to functions of `builtin_functions.py`, whose names start with two underscores. An operand
that Python might skip is wrapped in a lambda.

A trace runs both sides of a branch, so it must not change a list or any other object in place.
Assignments to items, augmented assignments and attributes go through calls that refuse to.
"""

import ast
import functools
import linecache
from types import CodeType
from typing import Any, NamedTuple, NoReturn

from firth._compiler.errors import CompileError, Location

LOOP_ITEM = "__item"  # The variable from which a `for` statement's target is assigned.

_ACCEPTED = {
    *(ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass, ast.Return),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue),
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Starred),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call),
    *(ast.Tuple, ast.List, ast.ListComp, ast.GeneratorExp, ast.Lambda),
}
_GENERATOR_CONSUMERS = {"tuple", "list", "sum", "min", "max"}


class Definition(NamedTuple):
    """A function, ready to be traced."""

    file: str
    body: list[ast.stmt]
    names: frozenset[str]  # Every name that it mentions.
    local_names: frozenset[str]  # Those that it assigns.


def location_of(code: CodeType) -> Location:
    return Location(code.co_filename, code.co_firstlineno)


@functools.cache
def definition_of(code: CodeType, file: str) -> Definition:
    """Read and rewrite a function. The file is a key too, as code objects compare without it."""
    node = _top_level_functions(file).get(code.co_firstlineno)
    if node is None or node.name != code.co_name:
        problem = f"{code.co_name} must be defined with `def` at the top level of a source file"
        raise CompileError(problem, location_of(code))
    rewriter = _Rewriter(file)
    body = [rewriter.visit(statement) for statement in node.body]
    local_names = frozenset(name for statement in body for name in names_assigned(statement))
    return Definition(file, body, frozenset(rewriter.names), local_names)


@functools.cache
def _top_level_functions(file: str) -> dict[int, ast.FunctionDef]:
    """Return a file's functions by their first line, which is that of their first decorator."""
    functions = {}
    for node in ast.parse("".join(linecache.getlines(file))).body:
        if isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0] if node.decorator_list else node
            functions[first.lineno] = node
    return functions


@functools.cache
def code_of(node: ast.stmt | ast.expr, file: str) -> CodeType:
    """Compile one statement or expression, for Python to run on stand-ins."""
    ast.fix_missing_locations(node)
    if isinstance(node, ast.stmt):
        return compile(ast.Module([node], []), file, "exec")
    return compile(ast.Expression(node), file, "eval")


@functools.cache
def target_assignment(loop: ast.For) -> ast.stmt:
    """Return the statement that starts each pass of a loop: `target = __item`."""
    return ast.copy_location(ast.Assign([loop.target], _name(LOOP_ITEM)), loop)


@functools.cache
def names_assigned(node: ast.AST) -> tuple[str, ...]:
    """List the variables that a rewritten statement may assign, in alphabetical order."""
    children: list[Any]
    match node:
        case ast.Name():
            return (node.id,)
        case ast.Assign():
            children = node.targets
        case ast.Tuple() | ast.List():
            children = node.elts
        case ast.Starred():
            children = [node.value]
        case ast.For():
            children = [node.target, *node.body]
        case ast.If() | ast.While():
            children = [*node.body, *node.orelse]
        case _:
            children = []
    return tuple(sorted({name for child in children for name in names_assigned(child)}))


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_name(function), list(arguments), [])


def _lambda(body: ast.expr, *parameters: str) -> ast.expr:
    arguments = ast.arguments([], [ast.arg(name) for name in parameters], None, [], [], None, [])
    return ast.Lambda(arguments, body)


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _chain(left: ast.expr, operators: list[ast.cmpop], others: list[ast.expr]) -> ast.expr:
    """Rewrite `a < b < c` as `a < b and b < c`, but evaluate `b` only once."""
    if len(operators) == 1:
        return ast.Compare(left, operators, others)
    first = ast.Compare(_name("__left"), operators[:1], [_name("__middle")])
    rest = _chain(_name("__middle"), operators[1:], others[1:])
    both = _lambda(_call("__and", first, _lambda(rest)), "__left", "__middle")
    return ast.Call(both, [left, others[0]], [])


class _Rewriter(ast.NodeTransformer):
    def __init__(self, file: str) -> None:
        self.names: set[str] = set()
        self._file = file
        # A lambda or generator that is kept for later would see variables from the wrong path.
        self._used_at_once: set[ast.expr] = set()

    def _refuse(self, node: ast.stmt | ast.expr, problem: str) -> NoReturn:
        raise CompileError(problem, Location(self._file, node.lineno))

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, (ast.stmt, ast.expr)):
            return self.generic_visit(node)
        if type(node) not in _ACCEPTED:
            self._refuse(node, f"a kernel cannot use this syntax ({type(node).__name__})")
        if isinstance(node, (ast.For, ast.While)) and node.orelse:
            self._refuse(node, "a loop cannot have an `else` in a kernel")
        rewritten = super().visit(node)
        return node if rewritten is node else ast.copy_location(rewritten, node)

    def _condition(self, node: ast.expr) -> ast.expr:
        """Rewrite an expression of which only the truth matters, so its operands' kinds do not."""
        if isinstance(node, ast.BoolOp):
            return self._and_or(node.op, [self._condition(operand) for operand in node.values])
        return _call("__truth", self.visit(node))

    def _and_or(self, operator: ast.boolop, operands: list[ast.expr]) -> ast.expr:
        first, *others = operands
        if not others:
            return first
        function = "__and" if isinstance(operator, ast.And) else "__or"
        return _call(function, first, _lambda(self._and_or(operator, others)))

    def visit_If(self, node: ast.If | ast.While) -> ast.stmt:
        node.test = ast.copy_location(self._condition(node.test), node.test)
        node.body = [self.visit(statement) for statement in node.body]
        node.orelse = [self.visit(statement) for statement in node.orelse]
        return node

    def visit_While(self, node: ast.While) -> ast.stmt:
        return self.visit_If(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if all(isinstance(target, (ast.Tuple, ast.List)) for target in node.targets):
            self._used_at_once.add(node.value)  # It is unpacked.
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if node.value is None:
            return ast.Pass()
        return ast.Assign([self.visit(node.target)], self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name):
            return node
        before = _call("__immutable", _name(node.target.id))
        return ast.Assign([node.target], ast.BinOp(before, node.op, node.value))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        self.names.add(node.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if isinstance(node.ctx, ast.Store):
            self._refuse(node, "a kernel cannot assign to an attribute")
        return _call("__attribute", self.visit(node.value), ast.Constant(node.attr))

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _call("__array", node.value)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        if_true, if_false = _lambda(self.visit(node.body)), _lambda(self.visit(node.orelse))
        return _call("__choose", self._condition(node.test), if_true, if_false)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        return self._and_or(node.op, [self.visit(operand) for operand in node.values])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return _call("__not", self._condition(node.operand))
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            if isinstance(operator, (ast.Is, ast.IsNot)) and not _is_none(operand):
                self._refuse(node, "`is` can only test for None in a kernel")
        self.generic_visit(node)
        return _chain(node.left, node.ops, node.comparators)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        takes_generator = isinstance(node.func, ast.Name) and node.func.id in _GENERATOR_CONSUMERS
        for argument in [*node.args, *(keyword.value for keyword in node.keywords)]:
            if takes_generator or isinstance(argument, ast.Lambda):
                self._used_at_once.add(argument)
        return self.generic_visit(node)

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self._used_at_once.add(node.value)
        return self.generic_visit(node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        if node not in self._used_at_once:
            self._refuse(node, "a lambda can only be an argument of a call")
        return self.generic_visit(node)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        if node not in self._used_at_once:
            self._refuse(node, "a generator must be used up at once. Write a list comprehension")
        return self.generic_visit(node)
