"""Every cause that can be named. A new one needs only an entry here, with its guesses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from hingecheck.checking.diagnosis.guesses import (
    Guesses,
    always,
    dual_without_half,
    fixed_cost,
    inverse_cost,
    mean_loss,
    on_the_rows,
    scaled_cost,
    standardised,
    with_setting,
)
from hingecheck.kinds import Model
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.formulation import Bias, Loss
from hingecheck.verdict.problem import Answer

REMAINDER = "something-else"  # follows a cause that does not explain every failure
_STANDARDISED = "the data with its columns standardised"
# These have a score for each class, so an answer to one has the shape of an answer to the other.
_ALIKE = {Model.ONE_VS_REST: Model.CRAMMER_SINGER, Model.CRAMMER_SINGER: Model.ONE_VS_REST}


@dataclass(frozen=True)
class Cause:
    id: str
    title: str
    hint: str  # points toward the mistake, without giving the answer away
    claim: str  # where to read more
    declare: str = ""  # how to say that it is meant, for a user who chooses the problem
    ceiling: float | None = None  # the share of the points that it earns at most, by default
    is_slip: bool = False  # it shows that the solver is right in everything else
    guesses: Sequence[Guesses] = ()  # without any, it is named on evidence of another kind


# Guesses are joined in this order, so those that measure a cost come after those about the loss.
_CAUSES = (
    Cause(
        "squared-hinge",
        "The hinge is squared",
        "The hinge charges twice the violation twice as much, not four times. Look at how the "
        "slack enters the objective.",
        "hinge-pieces",
        declare="If it is intended, declare it: --loss squared-hinge.",
        ceiling=0.55,
        is_slip=True,
        guesses=[with_setting("the squared hinge loss", "loss", Loss.SQUARED_HINGE)],
    ),
    Cause(
        "plain-hinge",
        "The hinge is not squared",
        "Its loss is not what was declared.",
        "hinge-pieces",
        declare="Leave out --loss.",
        ceiling=0.55,
        is_slip=True,
        guesses=[with_setting("the plain hinge loss", "loss", Loss.HINGE)],
    ),
    Cause(
        "penalised-bias",
        "b is penalised along with w",
        "Moving all the data should move the boundary at no cost. What does a column of ones, "
        "or decay applied to b, put inside ‖w‖²?",
        "two-forms-agree",
        declare="If it is intended, declare it: --bias penalised.",
        ceiling=0.55,
        is_slip=True,
        guesses=[with_setting("½b² added to the objective", "bias", Bias.PENALISED)],
    ),
    Cause(
        "no-bias",
        "There is no b",
        "Every boundary passes through the origin. Which constraint of the dual does b bring "
        "with it?",
        "dual-problem",
        declare="If it is intended, declare it: --bias none.",
        ceiling=0.55,
        is_slip=True,
        guesses=[with_setting("b fixed at 0", "bias", Bias.NONE)],
    ),
    Cause(
        "free-bias",
        "b is free, and should not be",
        "Its b is not what was declared.",
        "two-forms-agree",
        declare="Leave out --bias.",
        ceiling=0.55,
        is_slip=True,
        guesses=[with_setting("a free b", "bias", Bias.FREE)],
    ),
    Cause(
        "bias-sign",
        "b has the wrong sign",
        "The score is w·x + b. Put a point of the margin into that, and solve for b.",
        "two-forms-agree",
        declare="If your score is meant to be w·x − b, declare it: --convention minus-b.",
        ceiling=0.55,
        is_slip=True,
        guesses=[
            always(
                "the score w·x − b", lambda p, a: (p, Answer.of(a.w, -a.intercept, a.alpha)), "sign"
            )
        ],
    ),
    Cause(
        "mean-loss",
        "The losses are averaged, not summed",
        "Each added row should add its own loss, and not dilute the others. Look for a mean or "
        "a division by n.",
        "two-forms-agree",
        declare="If it is intended, declare it: --objective c-mean.",
        ceiling=0.55,
        is_slip=True,
        guesses=[mean_loss],
    ),
    Cause(
        "scaled-c",
        "C is off by a constant factor",
        "Only the ratio of the two terms matters. Compare the constant before ‖w‖², the one "
        "before the losses and the bound on α with the objective; leaving out the ½ halves C.",
        "c-trades-margin",
        ceiling=0.7,
        is_slip=True,
        guesses=[scaled_cost],
    ),
    Cause(
        "dual-without-half",
        "The dual lacks its ½",
        "The dual is Σα less half of ‖Σαyx‖². Compare both of its terms with yours.",
        "dual-problem",
        ceiling=0.7,
        is_slip=True,
        guesses=[dual_without_half],
    ),
    Cause(
        "inverse-c",
        "C is upside down",
        "A larger C should make violations dearer. Which term does yours multiply?",
        "c-trades-margin",
        declare="If the argument is meant as λ, declare it: --objective lambda-sum or "
        "lambda-mean, with --cost-name.",
        ceiling=0.55,
        is_slip=True,
        guesses=[inverse_cost],
    ),
    Cause(
        "ignores-c",
        "C is ignored",
        "Follow C from the argument to where it is used: it weighs the losses in the primal, "
        "and bounds α in the dual.",
        "c-trades-margin",
        ceiling=0.55,
        is_slip=True,
        guesses=[fixed_cost],
    ),
    Cause(
        "flipped-sign",
        "The classes are swapped",
        "A positive score should mean y = +1. Follow the sign of y from the constraints to w.",
        "functional-vs-geometric",
        ceiling=0.55,
        is_slip=True,
        guesses=[
            always(
                "the classes swapped, so w and b are negated",
                lambda p, a: (p, Answer.of(-a.w, -a.intercept)),
            )
        ],
    ),
    Cause(
        "class-weights",
        "The classes have other weights",
        "Each row's loss is multiplied by C and by the weight of its class, which is 1 unless "
        "it is declared.",
        "class-weights",
        declare="If they are meant to be balanced, declare it: --class-weight balanced.",
        guesses=[
            with_setting("the problem with no class weights", "class_weight", ()),
            with_setting(
                "classes that are weighted to have equal totals", "class_weight", "balanced"
            ),
        ],
    ),
    Cause(
        "other-model",
        "It is another model for several classes",
        "One-vs-rest trains each class's score alone, and Crammer–Singer trains them all together.",
        "several-classes",
        declare="If it is intended, declare it with --model.",
        guesses=[with_setting("the model {}", "model", _ALIKE)],
    ),
    Cause(
        "rescaled-data",
        "The data is rescaled",
        "Scaling a column changes what ‖w‖² charges for it, and so the optimum. Solve the "
        "problem as it is given.",
        "unit-margin-normalisation",
        ceiling=0.55,
        is_slip=True,
        guesses=[
            on_the_rows(_STANDARDISED, partial(standardised, mapped_back=False)),
            on_the_rows(_STANDARDISED, partial(standardised, mapped_back=True)),
        ],
    ),
    Cause(
        "ignores-row",
        "A row is left out",
        "Check the bounds of the loops and slices over the rows.",
        "row-order-free",
        ceiling=0.7,
        is_slip=True,
        guesses=[
            on_the_rows("the data without its first row", lambda p, a: (p.without(0), a)),
            on_the_rows("the data without its last row", lambda p, a: (p.without(-1), a)),
        ],
    ),
    Cause(
        "wrong-bias",
        "w is right, and b is wrong",
        "Only a row whose α is strictly between 0 and C must lie on the margin, and there may "
        "be no such row. With w fixed, sketch the objective as a function of b: where is it "
        "lowest? In SMO, b is also only as accurate as the last step that set it.",
        "solution-unique",
        ceiling=0.9,
    ),
    Cause(
        "hard-margin",
        "The margin is hard",
        "A soft margin lets a row inside it, at a price. In the primal that takes a slack for "
        "each row, and in the dual an upper bound of C on each α.",
        "c-trades-margin",
    ),
    Cause(
        "rounded",
        "The answer is rounded",
        "Round when you print, and return every digit.",
        "solution-unique",
        ceiling=0.9,
        is_slip=True,
    ),
    Cause(
        "wrong-alpha",
        "w and b are right, and α is wrong",
        "α holds one multiplier for each row, in the rows' order, between 0 and C, and with w = "
        "Σαyx. Check those on the small problem in this report.",
        "dual-problem",
        ceiling=0.9,
        is_slip=True,
    ),
    Cause(
        "not-converged",
        "It stops before it has converged",
        "A fixed number of steps proves nothing. What could you measure to know that you have "
        "arrived? With subgradients, the step must also shrink, but not too fast.",
        "many-free-means-unconverged",
    ),
    Cause(
        "stopping-rule",
        "Its stopping rule ends the fit too soon",
        "Change the default, or give that setting to the check.",
        "many-free-means-unconverged",
    ),
    Cause(
        "loose-tolerance",
        "The library's tolerance is too loose",
        "A QP solver stops at its own tolerance, which at its defaults is too wide for some of "
        "these problems. Its status says 'optimal' all the same.",
        "objective-well-defined",
    ),
    Cause(
        "stalled",
        "α is feasible, and not yet optimal",
        "A step on that pair would still improve the dual. If a library finds α, compare the "
        "objective that you give it with the dual. SMO may stop only when no pair can improve it: "
        "does yours try every partner, and what does it do when η is 0?",
        "kkt-three-cases",
    ),
    Cause(
        "infeasible-alpha",
        "α breaks the constraints of the dual",
        "Every step must keep each α between 0 and C, and Σαy at 0. In SMO, check the limits L "
        "and H for equal and for opposite labels, and that the second α moves by what the first "
        "did.",
        "dual-problem",
    ),
    Cause(
        "w-not-from-alpha",
        "w is not made from α",
        "w = Σαyx, over every row with α > 0, and from the final α. Check the shapes in that sum.",
        "dual-problem",
    ),
    Cause(
        "other-convention",
        "It expects its data in another form",
        "The solver is given an array X with a point in each row, and a flat array y of −1 and +1.",
        "optimal",
    ),
    Cause(
        "old-numpy",
        "It uses a name that NumPy removed",
        "The code was written for an older NumPy. Change the name and check again, because "
        "nothing after that line has been judged.",
        "no-crash",
    ),
    Cause(
        "uneven-columns",
        "The columns have very different scales",
        "A step that suits the widest column barely moves the weight of the narrowest, so "
        "iterative solvers crawl. Standardising helps, though it also changes the optimum.",
        "unit-margin-normalisation",
    ),
    Cause(
        REMAINDER,
        "Some failures are left unexplained",
        "Mend what is named above and check again, to see whether they remain.",
        "optimal",
    ),
)
CAUSES = {cause.id: cause for cause in _CAUSES}


def named(cause_id: str, text: str) -> Diagnosis:
    cause = CAUSES[cause_id]
    return Diagnosis(cause.id, text, cause.hint, cause.claim, cause.title)
