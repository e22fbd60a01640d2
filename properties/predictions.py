"""What a fitted model says about rows.

These run under --library. A model's own w, b and α settle every score, and so every prediction
that is not a near thing. Each claim asks about the training rows and about rows that are new.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from hingecheck.claims.law import Given, LawCheck, Violation, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.kinds import Layout, Question, Targets
from hingecheck.properties._library import SEVERAL, asking, claim, delivered, labelled
from hingecheck.reference import Array
from hingecheck.reports.wording import number
from hingecheck.solvers.protocol import ALONE, TRAINING, UNSEEN, Malformed, table
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import Symptom

CHAPTER = 22


@dataclass(frozen=True)
class Batch:
    """Some rows, what the model's parameters make their scores, and what the model said."""

    problem: Problem
    names: list[str]
    scores: Array  # by row, and by score
    leeway: Array
    replied: dict[str, object]

    def said(self, key: str, *shape: int) -> Array:
        try:
            return table(self.replied.get(key), key, (len(self.names), *shape))
        except Malformed as error:
            raise Violation(str(error), Symptom.SHAPE) from None

    @property
    def winners(self) -> Array:
        """By row and class: whether the scores allow that class to be predicted."""
        return self.problem.form.winners(self.problem, self.scores, self.leeway)

    @property
    def predicted(self) -> Array:
        """The number of each row's class."""
        said, known = self.said("predictions"), self.problem.form.labels(self.problem)
        for row in np.flatnonzero(~np.isin(said, known)):
            message = f"It predicts none of the labels for {self.names[row]}."
            require(False, message, Symptom.PREDICTIONS)
        return np.searchsorted(known, said)


def batches(solver: Solver, problem: Problem, kinds: tuple[str, ...]) -> Iterator[Batch]:
    answer, t = solver(problem), float(solver.rule(problem).t)
    replied = solver.reply(problem).extras
    for kind in kinds:
        said = {key.removeprefix(kind): replied[key] for key in replied if key.startswith(kind)}
        if kind == UNSEEN:
            scores = answer.scores(problem, problem.unseen)
            names = [f"the new row {number(row)}" for row in problem.unseen]
        else:
            scores, names = answer.scores(problem), [f"row {row}" for row in range(problem.n)]
        if said or kind == TRAINING:  # a command need not score rows in the other ways
            yield Batch(problem, names, scores, t * np.maximum(1, abs(scores)), said)


def _scores_agree(batch: Batch) -> None:
    if batch.replied.keys() & {"votes", "ranks"}:
        return _votes_agree(batch)
    said = batch.said("scores", batch.scores.shape[1])
    for row in np.flatnonzero(~(abs(said - batch.scores) <= batch.leeway).all(axis=1)):
        told, due = (number(values[row].squeeze()) for values in (said, batch.scores))
        message = f"It scores {batch.names[row]} as {told}, but its parameters give {due}."
        require(False, message, Symptom.SCORES)
    return None


def _votes_agree(batch: Batch) -> None:
    """The scores of the pairs, made into one for each class. `ranks` promise to break ties too."""
    winners, binding = batch.winners, "ranks" in batch.replied
    said = batch.said("ranks" if binding else "votes", winners.shape[1])
    for row, name in enumerate(batch.names):
        top = f"Its scores for {name} are {number(said[row])}"
        require(winners[row, said[row].argmax()], f"{top}, but the votes differ.", Symptom.SCORES)
        chosen = not binding or said[row, batch.predicted[row]] == said[row].max()
        require(chosen, f"{top}, but it predicts another class.", Symptom.PREDICTIONS)


def _predictions_agree(batch: Batch) -> None:
    if not len(batch.problem.form.labels(batch.problem)):
        return
    predicted = batch.predicted
    for row in np.flatnonzero(~batch.winners[np.arange(len(predicted)), predicted]):
        scores = number(batch.scores[row].squeeze())
        which = "the other class" if batch.scores.shape[1] == 1 else f"class {predicted[row]}"
        message = f"Its parameters score {batch.names[row]} as {scores}, but it predicts {which}."
        require(False, message, Symptom.PREDICTIONS)


def _probabilities(batch: Batch) -> Array:
    return batch.said("probabilities", len(batch.problem.form.labels(batch.problem)))


def _probabilities_add_up(batch: Batch) -> None:
    for name, said in zip(batch.names, _probabilities(batch), strict=True):
        leeway = batch.leeway.min()
        proper = abs(said.sum() - 1) <= leeway and said.min() >= -leeway
        require(proper, f"Its probabilities for {name} are {number(said)}.", Symptom.SCORES)


def _probabilities_agree(batch: Batch) -> None:
    for name, said, chosen in zip(batch.names, _probabilities(batch), batch.predicted, strict=True):
        message = f"Its probabilities for {name} are {number(said)}, but it predicts the class "
        message += f"that has {number(said[chosen])}."
        require(said[chosen] >= said.max() - batch.leeway.min(), message, Symptom.PREDICTIONS)


def _law(*checks: Callable[[Batch], None], on: tuple[str, ...] = (TRAINING, UNSEEN)) -> LawCheck:
    def law(solver: Solver, problem: Problem) -> None:
        asked = list(batches(solver, problem, on))
        assume(asked)
        for batch, check in product(asked, checks):
            check(batch)

    return law


_SCORED, _BOTH = delivered(scores=True), (_scores_agree, _predictions_agree)
follows_from_parameters = _law(*_BOTH)

scores_match_parameters = claim(
    "scores-match-parameters",
    "The exposed w, b and α reproduce `decision_function`.",
    "Users export these to score rows elsewhere. They must agree to within the margin tolerance. "
    "A regressor's scores are its predictions.",
    _SCORED,
    Given.SCORES,
    law=_law(_scores_agree),
)

predictions_match_scores = claim(
    "predictions-match-scores",
    "With two classes, `predict` gives the class on whose side of the boundary the row lies.",
    "Within the margin tolerance of the boundary either class will do: libraries differ at 0.",
    _SCORED,
    Given.SCORES,
    Given.PREDICTS,
    law=_law(_predictions_agree),
)

_AFTER_BOTH = (scores_match_parameters.id, predictions_match_scores.id)

row_by_row = claim(
    "row-by-row",
    "A row gets its score and its class alone, just as it does in a batch.",
    "Scaling by the statistics of the batch, or squeezing an axis away, shows with a single row.",
    _SCORED,
    Given.SCORES,
    law=_law(*_BOTH, on=(ALONE,)),
    after=_AFTER_BOTH,
)

predicts_own_labels = claim(
    "predicts-own-labels",
    "`predict` answers in the labels that `fit` was given.",
    "A model that recodes the labels as ±1 has to map them back, and the right way round.",
    labelled((0, 1), (1, 2)).then(_SCORED),
    Given.SCORES,
    Given.CLASSES,
    Given.LABELS,
    law=_law(_predictions_agree),
    after=("numeric-labels", predictions_match_scores.id),
)

unseen_rows = claim(
    "unseen-rows",
    "Hundreds of new rows, far more than it was trained on, get their scores and their classes.",
    "A buffer sized by the training rows, or a last batch that is dropped, shows only then.",
    _SCORED.then(asking(Question.MANY_ROWS)),
    Given.SCORES,
    Given.UNSEEN,
    law=_law(*_BOTH, on=(UNSEEN,)),
    after=_AFTER_BOTH,
    count=6,
)

predicts_among_several = claim(
    "predicts-among-several",
    "With three or more classes, `predict` and `decision_function` follow from the parameters.",
    "The highest score wins or, one against one, the most votes. A tie may go either way, unless "
    "`break_ties` says that the scores settle it.",
    SEVERAL.then(_SCORED),
    Given.SCORES,
    Given.SEVERAL,
    law=_law(*_BOTH, on=(TRAINING, ALONE, UNSEEN)),
    after=(*_AFTER_BOTH, row_by_row.id, "several-classes"),
    count=24,
)

labels_of_several = claim(
    "labels-of-several",
    "With three or more classes, `predict` answers in the labels that `fit` was given.",
    "The place of a class among the scores is not its label, unless the labels are 0, 1, 2.",
    SEVERAL.then(labelled((0, 1), (1, 2))).then(_SCORED),
    Given.SCORES,
    Given.SEVERAL,
    Given.LABELS,
    law=_law(_predictions_agree),
    after=(predicts_own_labels.id, predicts_among_several.id),
)

sparse_scores = claim(
    "sparse-scores",
    "A model that was fitted to a CSR matrix scores and classifies the rows of one rightly.",
    "Sparse rows are scored by code of their own, in which a sign or a class can go astray.",
    _SCORED.then(delivered(layout=Layout.CSR)),
    Given.SCORES,
    Given.SPARSE,
    Given.ROWS,
    law=follows_from_parameters,
    after=(*_AFTER_BOTH, "sparse-input"),
    count=6,
)

survives_saving = claim(
    "survives-saving",
    "A model that is pickled and loaded again gives the same scores and classes.",
    "Whatever `__getstate__` leaves out, or a pointer into compiled code, is gone after loading.",
    _SCORED.then(asking(Question.SAVED)),
    Given.SCORES,
    Given.SAVING,
    law=follows_from_parameters,
    after=_AFTER_BOTH,
    count=6,
)

_ASKED = _SCORED.then(asking(Question.PROBABILITIES))

probabilities_add_up = claim(
    "probabilities-add-up",
    "`predict_proba` gives each class a share, and the shares of a row sum to 1.",
    "A sigmoid that overflows gives NaN, and one for each class needs normalising.",
    _ASKED,
    Given.PROBABILITIES,
    law=_law(_probabilities_add_up),
)

probabilities_match_predictions = claim(
    "probabilities-match-predictions",
    "`predict` gives the class to which `predict_proba` gives the most.",
    "Platt scaling fits a threshold of its own, by cross-validation. On few rows it can even "
    "reverse the classes.",
    _ASKED,
    Given.PROBABILITIES,
    law=_law(_probabilities_agree),
    after=(probabilities_add_up.id, predictions_match_scores.id),
)


def _same_alone(solver: Solver, problem: Problem) -> None:
    """For what the parameters do not settle to the last digit."""
    together, *alone = batches(solver, problem, (TRAINING, ALONE))
    keys = sorted(together.replied.keys() & {"votes", "ranks", "probabilities"})
    assume(keys and alone)
    classes = len(problem.form.labels(problem))
    first, second = together.said(keys[0], classes), alone[0].said(keys[0], classes)
    # A score that rounding can move across 0 can move a whole vote.
    clear = (abs(together.scores) > together.leeway).all(axis=1)
    for row in np.flatnonzero(clear & (abs(first - second).max(axis=1) > together.leeway.min())):
        message = (
            f"It gives row {row} {number(first[row])} in a batch, but {number(second[row])} alone."
        )
        require(False, message, Symptom.SCORES)


votes_row_by_row = claim(
    "votes-row-by-row",
    "The scores that are made from the votes of the pairs do not depend on the other rows.",
    "Ties are broken by the sum of the pairs' scores, which it is tempting to scale by the batch.",
    SEVERAL.then(_SCORED),
    Given.SCORES,
    Given.SEVERAL,
    law=_same_alone,
    after=(predicts_among_several.id,),
)

probabilities_row_by_row = claim(
    "probabilities-row-by-row",
    "A row gets the same probabilities alone as in a batch.",
    "A service predicts one row at a time, and a test predicts them all at once.",
    _ASKED,
    Given.PROBABILITIES,
    law=_same_alone,
    after=(probabilities_add_up.id,),
)

sparse_probabilities = claim(
    "sparse-probabilities",
    "A row of a CSR matrix gets the same probabilities alone as in a batch.",
    "A matrix with a single row, which may be empty, is a case of its own for compiled code.",
    _ASKED.then(delivered(layout=Layout.CSR)),
    Given.PROBABILITIES,
    Given.SPARSE,
    Given.ROWS,
    law=_same_alone,
    after=(probabilities_row_by_row.id, "sparse-input"),
    count=6,
)


def _drawn_together(problem: Problem) -> Problem:
    """Until no row can score more than 10⁻³ above another."""

    def reach(X: Array) -> float:
        return problem.n * float(np.ptp(problem.kernel.gram(X, X) if problem.kernel else X @ X.T))

    scales = (problem.X / 2**k for k in range(24))
    return problem.but(X=next((X for X in scales if reach(X) < 2e-3), problem.X))


def _few_outliers(solver: Solver, problem: Problem) -> None:
    assume(problem.form.targets is Targets.NONE and problem.is_convex and not problem.is_weighted)
    most = float(str(problem.form.settings["nu"])) * problem.n
    # Rows that tie at the optimum, or within the rounding of float32, may fall on either side.
    spread = np.ptp(solver.optimum(problem).scores(problem))
    assume(spread > 5e-6 * most * problem.radius_squared)
    scores = solver(problem).scores(problem)
    outliers = int((scores < -np.maximum(spread, np.ptp(scores)) / 20).sum())
    message = (
        f"It scores {outliers} of the {problem.n} rows clearly below 0, and ν allows {most:g}. "
        f"The scores are {number(scores.ravel())}."
    )
    require(outliers <= most, message, Symptom.PREDICTIONS)


nu_bounds_outliers = claim(
    "nu-bounds-outliers",
    "A one-class SVM calls at most νn of its rows outliers, however close together they lie.",
    "Where the kernel is nearly constant, an absolute tolerance is met before the first step. The "
    "boundary then goes through whichever row the start left free, so one more row can turn most "
    "of them into outliers.",
    _SCORED,
    Given.TAKES_NU,
    Given.SCORES,
    Given.EXACTING,
    law=_few_outliers,
    roughen=_drawn_together,
    count=40,
)
