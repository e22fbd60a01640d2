"""Draft the exercise for one function, and say what is left for the instructor to settle."""

import ast
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from hingecheck.drafting.arguments import ANY_MULTIPLIERS, Argument, Layout, Seen, by_name
from hingecheck.drafting.solution import Definition, Solution
from hingecheck.worker.values import Message

Calls = Mapping[str, Sequence[Message]]

_OPTIMISERS = re.compile(r"cvx|qpsolvers|quadprog|scipy\.optimize|sklearn\.(svm|linear_model)")
_CHANCE = re.compile(r"\b(random|rng|shuffle)\b")
_SOLVES = re.compile(r"(.*_)?(fit|train|solver?|smo|optimi[sz]e)(_?svm|_dual|_primal)?$", re.I)
_LOOPS = (ast.For, ast.While, ast.comprehension)


@dataclass(frozen=True)
class Drafted:
    name: str
    points: float
    text: str  # which sets the task
    options: Sequence[str]
    preparation: Sequence[str]
    arguments: Sequence[Argument]
    doubts: Sequence[str]

    @property
    def parameters(self) -> list[str]:
        code = " ".join([*self.preparation, *(argument.code for argument in self.arguments)])
        return [name for name in ("X", "y", "w", "b", "rng") if re.search(rf"\b{name}\b", code)]


def drafted(solution: Solution, task: Definition, points: float, calls: Calls) -> Drafted:
    nodes, own = solution.reach(task), calls.get(task.name, [])
    seen, guessed = _seen(task, nodes, calls)
    layout = Layout(seen, _exponents(nodes))
    names = [each.arg for each in (*task.node.args.posonlyargs, *task.node.args.args)]
    arguments = [layout.argument(name) for name in names if name != "self"]
    for _ in task.node.args.defaults:  # those that the solution leaves at None are left out
        arguments = arguments[:-1] if arguments[-1].code == "None" else arguments
    doubts = [*_doubts(solution, task, arguments, own, layout.repeats)]
    if guessed and not doubts:
        doubts.append(
            f"no call shows {', '.join(guessed)}, so check this one, or add a call and draft again"
        )
    options = []
    steps = layout.repeats or re.search("step|update", task.name, re.I)
    if in_place := bool(steps or any(call["writes"] for call in own)):
        options.append("in_place=True")
    if re.search("vectori[sz]ed", task.name) and not any(isinstance(n, _LOOPS) for n in nodes):
        options.append("vectorised=True")
    text = _text(task, solution.description(task), arguments, in_place)
    return Drafted(
        task.name, points, text, options, _preparation(arguments, layout), arguments, doubts
    )


def _seen(
    task: Definition, nodes: Sequence[ast.AST], calls: Calls
) -> tuple[dict[str, Seen], list[str]]:
    """Its largest call. One that is never called borrows from parameters of the same names."""
    own = calls.get(task.name) or [call for each in calls.values() for call in each]
    given = [{name: Seen(**fields) for name, fields in call["given"].items()} for call in own]
    names = [each.arg for each in (*task.node.args.posonlyargs, *task.node.args.args)]
    given.sort(key=lambda call: (len(call.keys() & names), sum(s.size for s in call.values())))
    seen = {name: each for call in given for name, each in call.items() if name in names}
    for name, default in zip(names[::-1], task.node.args.defaults[::-1], strict=False):
        if isinstance(default, ast.Constant):
            seen.setdefault(name, Seen("single", [default.value]))
    for name in (name for name in seen if seen[name].form == "single"):
        others = (call[name] for call in given if name in call and call[name].form == "single")
        values = [value for each in (seen[name], *others) for value in each.values]
        values += _words_compared_with(name, nodes) if isinstance(values[0], str) else []
        seen[name] = replace(seen[name], values=list(dict.fromkeys(values)))
    missing = (name for name in names if name not in seen)
    guesses = {name: usual for name in missing if (usual := by_name(name, seen))}
    return seen | guesses, list(guesses)


def _words_compared_with(name: str, nodes: Sequence[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Compare) and getattr(node.left, "id", "") == name:
            constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
            yield from (word for word in constants if isinstance(word, str))


def _exponents(nodes: Sequence[ast.AST]) -> set[str]:
    found = set()
    for node in nodes:
        match node:
            case ast.BinOp(op=ast.Pow(), right=ast.Name(name)):
                found.add(name)
            case ast.Call(function, [_, ast.Name(name)]) if "pow" in ast.unparse(function):
                found.add(name)
    return found


def _doubts(
    solution: Solution,
    task: Definition,
    arguments: Sequence[Argument],
    calls: Sequence[Message],
    repeats: bool,
) -> Iterator[str]:
    """Above all, why right work might not give what the model answer gives."""
    nodes, signature = solution.reach(task), task.node.args
    codes, modules = " ".join(argument.code for argument in arguments), _modules(solution, nodes)
    iterates = any(isinstance(node, ast.While) for node in nodes) or _SOLVES.match(task.name)
    if not task.name.isidentifier():
        yield "it is a method, so make an object with work.CLASS(...) and judge what it returns"
        return
    if _OPTIMISERS.search(modules) or (iterates and not repeats and "X" in codes):
        yield "it is a solver, and right ones differ, so use @solver or require_optimal"
    elif _CHANCE.search(modules):
        yield "it draws random numbers, so use @solver, unless the handout fixes every draw"
    elif ANY_MULTIPLIERS in codes and (
        re.search(r"(^| |append\()w(?!\])\b", codes) or re.search("bias|_b$", task.name, re.I)
    ):
        yield "the multipliers are drawn at random, and may have to agree with the other arguments"
    elif any(call["returns"] for call in calls):
        yield "it returns a function, so call that and judge what comes back"
    elif not any(isinstance(node, ast.Return) and node.value for node in ast.walk(task.node)):
        yield "it returns nothing, so judge what it leaves in an argument, with updated(...)"
    if signature.vararg or None in signature.kw_defaults:
        yield "it has parameters that cannot be passed by position"
    yield from (argument.doubt for argument in arguments if argument.doubt)


def _modules(solution: Solution, nodes: Sequence[ast.AST]) -> str:
    """The names in this code, with those that were imported spelt out."""
    origins: dict[str, str] = {}
    for node in (node for each in solution.statements for node in ast.walk(each)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", "")
            origins |= {each.asname or each.name: f"{module}.{each.name}" for each in node.names}
    names = (ast.unparse(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute))
    return " ".join(origins.get(name, name) for name in names)


def _preparation(arguments: Sequence[Argument], layout: Layout) -> list[str]:
    code = " ".join(argument.code for argument in arguments)
    lines = [f"{name} = nudged({name}, rng)" for name in "Xw" if re.search(rf"\b{name}\b", code)]
    if layout.ones is not None:
        at = "0" if layout.ones == 0 else "len(w)"
        lines.append(f"X, w = np.insert(X, {at}, 1, axis=1), np.insert(w, {at}, b)  # b is in w")
    return lines + (["k = rng.randint(2, 5)"] if re.search(r"\bk\b", code) else [])


def _text(task: Definition, description: str, arguments: Sequence[Argument], in_place: bool) -> str:
    """The docstring of the exercise: the function's own first paragraph, then the arguments."""
    call = f"{task.name}({', '.join(argument.name for argument in arguments)})"
    summary = re.split(r"\n\s*\n|(?:^|\n)\s*(?:>>>|:param|\w+:? *\n *-|\w+: *\n)", description)[0]
    paragraphs = [f"{call}: {summary}" if summary else f"{call} returns what the starter asks for."]
    if told := [f"{each.name} {each.meaning}" for each in arguments if each.meaning]:
        paragraphs.append(f"Here {'; '.join(told)}.")
    paragraphs[-1] += "" if in_place else " Leave the arguments as they were."
    escaped = (each.replace("\\", "\\\\").replace('"', '\\"') for each in paragraphs)
    filled = (
        textwrap.fill(" ".join(each.split()), 92, break_long_words=False, break_on_hyphens=False)
        for each in escaped
    )
    return textwrap.indent("\n\n".join(filled), "    ").lstrip()
