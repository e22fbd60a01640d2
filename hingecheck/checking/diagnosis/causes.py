"""Every cause that can be named, with a hint that points the way and does not walk it."""

from hingecheck.reports.report import Diagnosis

REMAINDER = "something-else"  # follows a cause that does not explain every failure

# id: the hint, and the claim to read.
CAUSES = {
    "wrong-bias": (
        "Only a row whose α is strictly between 0 and C must lie on the margin, and there may be "
        "no such row. With w fixed, sketch the objective as a function of b: where is it lowest?",
        "solution-unique",
    ),
    "bias-sign": (
        "The score is w·x + b. Put a point of the margin into that, and solve for b. If your score "
        "is meant to be w·x − b, declare it: --convention minus-b.",
        "two-forms-agree",
    ),
    "flipped-sign": (
        "A positive score should mean y = +1. Follow the sign of y from the constraints to w.",
        "functional-vs-geometric",
    ),
    "penalised-bias": (
        "Moving all the data should move the boundary at no cost. What does a column of ones, or "
        "decay applied to b, put inside ‖w‖²? If it is intended, declare it: --bias penalised.",
        "two-forms-agree",
    ),
    "no-bias": (
        "Every boundary passes through the origin. Which constraint of the dual does b bring with "
        "it? If it is intended, declare it: --bias none.",
        "dual-problem",
    ),
    "free-bias": ("Its b is not what was declared. Leave out --bias.", "two-forms-agree"),
    "squared-hinge": (
        "The hinge charges twice the violation twice as much, not four times. Look at how the "
        "slack enters the objective. If it is intended, declare it: --loss squared-hinge.",
        "hinge-pieces",
    ),
    "plain-hinge": ("Its loss is not what was declared. Leave out --loss.", "hinge-pieces"),
    "mean-loss": (
        "Each added row should add its own loss, and not dilute the others. Look for a mean or a "
        "division by n. If it is intended, declare it: --objective c-mean.",
        "two-forms-agree",
    ),
    "scaled-c": (
        "Only the ratio of the two terms matters. Compare the constant before ‖w‖², the one before "
        "the losses and the bound on α with the objective; leaving out the ½ halves C.",
        "c-trades-margin",
    ),
    "inverse-c": (
        "A larger C should make violations dearer. Which term does yours multiply? If the argument "
        "is meant as λ, declare it: --objective lambda-sum or lambda-mean, with --cost-name.",
        "c-trades-margin",
    ),
    "ignores-c": (
        "Follow C from the argument to where it is used: it weighs the losses in the primal, and "
        "bounds α in the dual.",
        "c-trades-margin",
    ),
    "class-weights": (
        "Each row's loss is multiplied by C and by the weight of its class, which is 1 unless it "
        "is declared. If they are meant to be balanced, declare it: --class-weight balanced.",
        "class-weights",
    ),
    "other-model": (
        "One-vs-rest trains each class's score alone, and Crammer–Singer trains them all together. "
        "If it is intended, declare it with --model.",
        "several-classes",
    ),
    "hard-margin": (
        "A soft margin lets a row inside it, at a price. In the primal that takes a slack for each "
        "row, and in the dual an upper bound of C on each α.",
        "c-trades-margin",
    ),
    "rescaled-data": (
        "Scaling a column changes what ‖w‖² charges for it, and so the optimum. Solve the problem "
        "as it is given.",
        "unit-margin-normalisation",
    ),
    "ignores-row": ("Check the bounds of the loops and slices over the rows.", "row-order-free"),
    "rounded": ("Round when you print, and return every digit.", "solution-unique"),
    "wrong-alpha": (
        "α holds one multiplier for each row, in the rows' order, between 0 and C, and with "
        "w = Σαyx. Check those on the small problem in this report.",
        "dual-problem",
    ),
    "not-converged": (
        "A fixed number of steps proves nothing. What could you measure to know that you have "
        "arrived? With subgradients, the step must also shrink, but not too fast.",
        "many-free-means-unconverged",
    ),
    "loose-tolerance": (
        "A QP solver stops at its own tolerance, which at its defaults is too wide for some of "
        "these problems. Its status says 'optimal' all the same.",
        "objective-well-defined",
    ),
    "stalled": (
        "A step on that pair would still improve the dual. SMO may stop only when no pair can: "
        "does yours try every partner, and what does it do when η is 0? If a library finds α, "
        "compare the objective that you give it with the dual.",
        "kkt-three-cases",
    ),
    "infeasible-alpha": (
        "Every step must keep each α between 0 and C, and Σαy at 0. In SMO, check the limits L and "
        "H for equal and for opposite labels, and that the second α moves by what the first did.",
        "dual-problem",
    ),
    "w-not-from-alpha": (
        "w = Σαyx, over every row with α > 0, and from the final α. Check the shapes in that sum.",
        "dual-problem",
    ),
    "other-convention": (
        "The solver is given an array X with a point in each row, and a flat array y of −1 and +1.",
        "optimal",
    ),
    "old-numpy": (
        "The code was written for an older NumPy. Change the name and check again, because "
        "nothing after that line has been judged.",
        "no-crash",
    ),
    "uneven-columns": (
        "A step that suits the widest column barely moves the weight of the narrowest, so "
        "iterative solvers crawl. Standardising helps, though it also changes the optimum.",
        "unit-margin-normalisation",
    ),
    REMAINDER: ("Mend what is named above and check again, so that it shows by itself.", "optimal"),
}


TITLES = {
    "wrong-bias": "w is right, and b is wrong",
    "bias-sign": "b has the wrong sign",
    "flipped-sign": "The classes are swapped",
    "penalised-bias": "b is penalised along with w",
    "no-bias": "There is no b",
    "free-bias": "b is free, and should not be",
    "squared-hinge": "The hinge is squared",
    "plain-hinge": "The hinge is not squared",
    "mean-loss": "The losses are averaged, not summed",
    "scaled-c": "C is off by a constant factor",
    "inverse-c": "C is upside down",
    "ignores-c": "C is ignored",
    "rescaled-data": "The data is rescaled",
    "ignores-row": "A row is left out",
    "rounded": "The answer is rounded",
    "wrong-alpha": "w and b are right, and α is wrong",
    "not-converged": "It stops before it has converged",
    "loose-tolerance": "The library's tolerance is too loose",
    "class-weights": "The classes have other weights",
    "other-model": "It is another model for several classes",
    "hard-margin": "The margin is hard",
    "stalled": "α is feasible, and not yet optimal",
    "infeasible-alpha": "α breaks the constraints of the dual",
    "w-not-from-alpha": "w is not made from α",
    "other-convention": "It expects its data in another form",
    "old-numpy": "It uses a name that NumPy removed",
    "uneven-columns": "The columns have very different scales",
    REMAINDER: "Something else is wrong too",
}


def named(cause: str, text: str) -> Diagnosis:
    return Diagnosis(cause, text, *CAUSES[cause], TITLES[cause])
