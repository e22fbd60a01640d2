"""Terms that nobody named: what the model answer gives with a number set to 0, and the rest."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from hingecheck.errors import ExerciseError
from hingecheck.exercises.model import Answers, ModelAnswer, Unrecorded
from hingecheck.exercises.sitting import Comparison, Summands
from hingecheck.reference import Array
from hingecheck.worker.values import Theirs
from hingecheck.worker.vocabulary import COST, normal

_MOST_VALUES = 40


def splits(
    values: Sequence[Comparison], model: ModelAnswer, recording: bool = False
) -> Iterator[tuple[str, list[Comparison]]]:
    """For each parameter that takes a real number, the values with their two terms.

    Only recorded calls are used, so that a student's own check finds what grading does.
    """
    answers = Answers(model if recording else ModelAnswer(model.file, model.recording, None))
    call = values[0].call
    if not call or not call.function.isidentifier():
        return
    for position, argument in enumerate(call.sent[0]):
        if isinstance(argument, float):
            with suppress(ExerciseError, Unrecorded, IndexError):
                rests = [_rest(value, position, answers) for value in values[:_MOST_VALUES]]
                name = model.recording.parameters.get(call.function, [])[position]
                split = [
                    replace(value, terms=_terms(name, value.right - rest, rest))
                    for value, rest in zip(values, rests, strict=False)
                ]
                yield name, split


def _terms(parameter: str, own: Array, rest: Array) -> Summands:
    """The main one first. C weighs the loss, and any other number weighs what is added to it."""
    terms = [(f"without_{parameter}", rest), (parameter, own)]
    return dict(reversed(terms) if normal(parameter) in COST else terms)


def _rest(value: Comparison, position: int, answers: Answers) -> Array:
    """The model answer's counterpart of the value, with 0 as this argument."""
    assert value.call
    function, (arguments, keywords) = getattr(answers, value.call.function), value.call.sent
    zeroed = [0.0 if at == position else argument for at, argument in enumerate(arguments)]
    usual, without = (_arrays(function(*given, **keywords)) for given in (arguments, zeroed))
    for right, rest in zip(usual, without, strict=False):
        fits = right.size == rest.size == value.right.size and np.isfinite(rest).all()
        if fits and np.allclose(right.ravel(), value.right.ravel()):
            return rest.reshape(value.right.shape)
    raise Unrecorded


def _arrays(value: Theirs) -> Iterator[Array]:
    with suppress(TypeError, ValueError):
        yield np.array(value, dtype=float)
    for item in value if isinstance(value, tuple | list) else ():
        yield from _arrays(item)
