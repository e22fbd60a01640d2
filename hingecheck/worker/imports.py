"""Keep an import that fails from costing more than the names that it would have bound."""

import ast
from collections.abc import Iterator, Sequence

from hingecheck.worker.demos import bound_names


def separated(statements: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (ast.copy_location(ast.Import([n]), statement) for n in statement.names)
        else:
            for node in ast.walk(statement):
                if isinstance(node, ast.FunctionDef):
                    node.body = [_optional_if_unused(each, node) for each in node.body]
            yield statement


def _optional_if_unused(statement: ast.stmt, function: ast.FunctionDef) -> ast.stmt:
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return statement
    names = bound_names(statement)
    if any(isinstance(node, ast.Name) and node.id in names for node in ast.walk(function)):
        return statement
    handler = ast.ExceptHandler(ast.Name("ImportError", ast.Load()), None, [ast.Pass()])
    tried = ast.copy_location(ast.Try([statement], [handler], [], []), statement)
    return ast.fix_missing_locations(tried)
