"""A kernel's source, with the operators that Python cannot overload turned into calls."""

import ast
import functools
import itertools
import linecache
from types import CodeType
from typing import Any


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _delayed(expression: ast.expr) -> ast.expr:
    return ast.Lambda(ast.arguments([], [], None, [], [], None, []), expression)


class _Conditions(ast.NodeTransformer):
    """`and`, `or`, `not`, `a if b else c` and `a < b < c` all become `__choose` and `__truth`."""

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        chosen = _call("__choose", node.test, _delayed(node.body), _delayed(node.orelse))
        return ast.copy_location(chosen, node)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        first, *others = node.values
        rest = _call("__truth", ast.BoolOp(node.op, others) if others[1:] else others[0])
        is_or = isinstance(node.op, ast.Or)
        sides = (ast.Constant(True), rest) if is_or else (rest, ast.Constant(False))
        return self.visit(ast.IfExp(first, *sides))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if not isinstance(node.op, ast.Not):
            return self.generic_visit(node)
        return self.visit(ast.IfExp(node.operand, ast.Constant(False), ast.Constant(True)))

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) == 1:
            return self.generic_visit(node)
        pairs = zip(itertools.pairwise([node.left, *node.comparators]), node.ops, strict=True)
        return self.visit(
            ast.BoolOp(ast.And(), [ast.Compare(a, [op], [b]) for (a, b), op in pairs])
        )


@functools.cache
def _definitions(file: str) -> dict[int, ast.FunctionDef]:
    """By their first line, which is a decorator's."""
    nodes = ast.parse("".join(linecache.getlines(file))).body
    found = (node for node in nodes if isinstance(node, ast.FunctionDef))
    return {
        min([node.lineno, *(own.lineno for own in node.decorator_list)]): node for node in found
    }


@functools.cache
def body_of(code: CodeType) -> list[ast.stmt]:
    """Of a function at the top level of its file."""
    statements = _definitions(code.co_filename)[code.co_firstlineno].body
    return [ast.fix_missing_locations(_Conditions().visit(own)) for own in statements]


@functools.cache
def code_of(node: ast.stmt | ast.expr, file: str) -> CodeType:
    if isinstance(node, ast.stmt):
        return compile(ast.Module([node], []), file, "exec")
    if isinstance(getattr(node, "ctx", None), ast.Store):  # A loop's target.
        assignment = ast.Assign([node], ast.Name("__item", ast.Load()))
        return code_of(ast.fix_missing_locations(ast.copy_location(assignment, node)), file)
    return compile(ast.Expression(node), file, "eval")


@functools.cache
def names_assigned(loop: ast.stmt) -> list[str]:
    names = (own for own in ast.walk(loop) if isinstance(own, ast.Name))
    return sorted({own.id for own in names if isinstance(own.ctx, ast.Store)})
