"""Several faults at once, so that no one cause explains every answer."""

from collections.abc import Iterator
from typing import NamedTuple

from hingecheck.checking.diagnosis import bias, causes, dual, lookalikes, neighbours
from hingecheck.checking.diagnosis.probes import Guess, Probes, Suspect
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Problem

_FEWEST = 5  # so that chance is no fair explanation
_SAMPLE = 12  # wrong answers, on which a guess is tried before it is tried on all


class Share(NamedTuple):
    explained: list[Problem]
    diagnoses: list[Diagnosis]


def with_a_wrong_bias(probes: Probes) -> list[Diagnosis]:
    """Every w is optimal for a neighbouring problem, and b is wrong even for that."""
    if len(probes.wrong) < _FEWEST:
        return []
    for suspect in neighbours.with_another_w(probes):
        if probes.explained_by(bias.mended(probes, suspect)):
            lead = "For that problem, b is wrong as well."
            second = bias.describe_bias(probes.seen_as(suspect), lead, say_when=False)
            return [*suspect.causes("Every w is optimal for"), *second]
    return []


def the_main_mistake(probes: Probes) -> list[Diagnosis]:
    """One for which most of the wrong answers are optimal, or else a wrong b beside most w."""
    if guessed := _the_largest(probes, _guessed(probes)):
        return guessed
    return the_main_flaw(probes) if 2 * len(bias.with_a_right_w(probes)) > len(probes.wrong) else []


def the_main_flaw(probes: Probes) -> list[Diagnosis]:
    return _the_largest(probes, _measured(probes))


def _the_largest(probes: Probes, shares: Iterator[Share]) -> list[Diagnosis]:
    """The cause of most of the wrong answers, and what is left."""
    best = max(shares, key=lambda share: len(share.explained), default=None)
    if not best or 3 * len(best.explained) < len(probes.wrong):
        return []
    rest = [problem for problem in probes.wrong if problem not in best.explained]
    if not rest:
        return best.diagnoses
    text = f"Another fault remains, which spoils the other {len(rest)}."
    if state := dual.commonest(probes, rest):
        text += f" In most of those {state}"
    return [*best.diagnoses, causes.named(causes.REMAINDER, text)]


def _guessed(probes: Probes) -> Iterator[Share]:
    """A guess must hold for most wrong answers, and for nearly all of the right ones."""
    wrong = probes.wrong
    right = [problem for problem in probes.answers if problem not in wrong]
    suspects: list[Suspect] = [*lookalikes.suspects(probes), *neighbours.one_step_away(probes)]
    for suspect in suspects if len(wrong) >= _FEWEST else ():
        if all(
            _holds(probes, suspect, problems, share)
            for problems, share in ((wrong[:_SAMPLE], 0.3), (right[:40], 0.9), (wrong, 0.6))
        ):
            explained = [p for p in wrong if probes.accepts(*suspect(p, probes.answers[p]))]
            lead = (
                f"Of {len(wrong)} answers whose (w, b) is wrong, {len(explained)} are optimal for"
            )
            yield Share(explained, suspect.causes(lead))


def _holds(probes: Probes, guess: Guess, problems: list[Problem], share: float) -> bool:
    misses = 0
    for problem in problems:
        misses += not probes.accepts(*guess(problem, probes.answers[problem]))
        if misses > max(1, (1 - share) * len(problems)):
            return False
    return True


def _measured(probes: Probes) -> Iterator[Share]:
    """What each wrong answer shows by itself: a right w, or else a flaw in its α."""
    total, only_b = len(probes.wrong), bias.with_a_right_w(probes)

    def among(problems: list[Problem]) -> str:
        some = f"In {len(problems)} of the {total} answers whose (w, b) is wrong,"
        return "Wherever (w, b) is wrong," if len(problems) == total else some

    flawed = dual.by_flaw(probes, [problem for problem in probes.wrong if problem not in only_b])
    # Where w* = 0, anything that returns zeros has the right w.
    if len(only_b) >= _FEWEST and (flawed or 2 * len(only_b) > total):
        lead = f"{among(only_b)} w is right and b is not."
        yield Share(only_b, bias.describe_bias(probes.only(only_b), lead, say_when=False))
    for flaw, problems in flawed.items():
        cause, state = dual.FLAWS[flaw]
        text = f"{among(problems)} {state}. {dual.example(probes, flaw, problems)}"
        yield Share(problems, [causes.named(cause, text)])
