"""Tell a file's demonstrations from the statements that its functions depend on."""

import ast
from collections.abc import Iterable, Sequence

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class Demos:
    """When in doubt, a statement is no demonstration."""

    def __init__(self, statements: Sequence[ast.stmt], wanted: Iterable[str]) -> None:
        self._modules = {name for each in statements for name in _imported(each)}
        self._needed = set(wanted)
        self._definitions: dict[str, list[ast.AST]] = {}
        for node in (node for each in statements for node in ast.walk(each)):
            if isinstance(node, _SCOPES):
                self._needed |= _names(node) - _locals(node)
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                self._definitions.setdefault(node.name, []).append(node)
        known = 0
        while known < (known := len(self._needed)):
            for statement in statements:
                if statement not in self and not isinstance(statement, _SCOPES):
                    self._needed |= _read_at_once(statement)

    def __contains__(self, statement: ast.stmt) -> bool:
        defines = ast.FunctionDef | ast.ClassDef
        if any(isinstance(node, defines) for node in ast.walk(statement)):
            return False
        return (
            not self._needed
            & (_changed(statement) | self._changed_by_calls(statement)) - self._modules
        )

    def _changed_by_calls(self, statement: ast.stmt) -> set[str]:
        changed, seen, names = set[str](), set[str](), _names(statement)
        while names := (names & self._definitions.keys()) - seen:
            seen |= names
            nodes = [node for name in names for node in self._definitions[name]]
            scopes = [
                each for node in nodes for each in ast.walk(node) if isinstance(each, _SCOPES)
            ]
            changed = changed.union(*(_changed(scope) - _locals(scope) for scope in scopes))
            names = set().union(*map(_names, nodes))
        return changed


def bound_names(statement: ast.AST) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return _imported(statement) | _stored(statement)


def _imported(tree: ast.AST) -> set[str]:
    aliases = (node for node in ast.walk(tree) if isinstance(node, ast.alias))
    return {alias.asname or alias.name.split(".")[0] for alias in aliases}


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _read_at_once(tree: ast.AST) -> set[str]:
    """Not those in the bodies of its functions."""
    if isinstance(tree, ast.Name | ast.Lambda | ast.FunctionDef):
        return {tree.id} if isinstance(tree, ast.Name) else set()
    return set().union(*map(_read_at_once, ast.iter_child_nodes(tree)))


def _stored(tree: ast.AST) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _locals(scope: ast.AST) -> set[str]:
    nodes = list(ast.walk(scope))
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return (_stored(scope) | {node.arg for node in nodes if isinstance(node, ast.arg)}) - shared


def _changed(tree: ast.AST) -> set[str]:
    """What it assigns to, assigns into, calls a method of, or hands to a procedure."""
    changed = _stored(tree)
    for node in ast.walk(tree):
        match node:
            case (
                ast.Attribute(value=owner, ctx=ast.Store())
                | ast.Subscript(value=owner, ctx=ast.Store())
                | ast.Call(func=ast.Attribute(value=owner))
            ):
                while isinstance(owner, ast.Attribute | ast.Subscript):
                    owner = owner.value
                changed |= {owner.id} if isinstance(owner, ast.Name) else set()
            case ast.Expr(ast.Call(ast.Name(function), arguments)) if function != "print":
                changed |= {each.id for each in arguments if isinstance(each, ast.Name)}
    return changed
