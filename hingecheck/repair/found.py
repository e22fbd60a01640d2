"""A small edit of the author's own code, with which a failed claim was seen to hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    """What an edit does to one function."""

    cell: str  # such as "cell 4", in a notebook
    code: Mapping[int, str]  # the lines as their author wrote them, by number
    hunks: str
    adds_after: Sequence[int] = ()  # those of the lines that only get a new one below them

    @property
    def action(self) -> str:
        changed = [line for line in self.code if line not in self.adds_after]
        actions = {"changing": changed, "adding a line after": self.adds_after}
        return " and ".join(f"{verb} {self._place(at)}" for verb, at in actions.items() if at)

    def _place(self, numbers: Sequence[int]) -> str:
        *others, last = map(str, numbers)
        lines = f"lines {', '.join(others)} and {last}" if others else f"line {last}"
        return f"{lines} of {self.cell}" if self.cell else lines


@dataclass(frozen=True)
class Repair:
    changes: Sequence[Change]
    edits: int
    confirmed_on: int  # problems that played no part in finding it
    alternatives: Sequence[Change] = ()  # each of which is enough by itself

    @property
    def lines(self) -> list[int]:
        every = (*self.changes, *self.alternatives)
        return list(dict.fromkeys(line for change in every for line in change.code))

    @property
    def sentence(self) -> str:
        """For the author. It says where, and not what to write."""
        action = " and ".join(change.action for change in self.changes)
        edits = "a small edit" if self.edits == 1 else "two small edits"
        said = (
            f"{action[0].upper()}{action[1:]} is enough: with {edits} there, the code passed "
            f"this problem and {self.confirmed_on} others."
        )
        others = " or ".join(change.action for change in self.alternatives)
        return f"{said} The same is true of {others} instead." if others else said

    @property
    def excerpt(self) -> str:
        """The lines that are named, as they stand."""
        every = (*self.changes, *self.alternatives)
        return "\n".join(f"{n:>4}  {code}" for change in every for n, code in change.code.items())

    def diff(self, file: str) -> str:
        """For the instructor. In a notebook, each hunk counts lines from the start of its cell."""
        return f"--- {file}\n+++ {file}\n" + "".join(change.hunks for change in self.changes)
