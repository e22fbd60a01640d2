"""Questions and exercises, each answered by a claim."""

from typing import NamedTuple


class Choice(NamedTuple):
    says: str
    because: str
    right: bool = False


class MultipleChoice(NamedTuple):
    asks: str
    claim: str
    choices: tuple[Choice, ...]


class PaperExercise(NamedTuple):
    asks: str
    answer: str
    claim: str


def _ask(asks: str, claim: str, *choices: Choice) -> MultipleChoice:
    return MultipleChoice(asks, claim, choices)


def _right(says: str, because: str) -> Choice:
    return Choice(says, because, right=True)


QUIZ = (
    _ask(
        "A point's margin grows from 1 to 100. What happens to its hinge loss?",
        "hinge-unbounded-below",
        Choice("It falls without limit.", "The hinge is max(0, 1 − t), so it is never below 0."),
        _right("It stays at 0.", "Past a margin of 1, more confidence earns nothing."),
        Choice("It rises.", "That is the squared loss, (1 − t)². The hinge never rises."),
    ),
    _ask(
        "Where does the hinge equal the zero-one loss, if a tie counts as a mistake?",
        "hinge-tight",
        Choice("Wherever the point is correct.", "Inside the band it is correct, and still pays."),
        Choice("Wherever the point is wrong.", "There the hinge is 1 − t, and the other is 1."),
        _right(
            "At t = 0, and from t = 1 on.",
            "Between those the gap is 1 − t. On the wrong side it is −t, and grows without limit.",
        ),
    ),
    _ask(
        "Mistakes are what we care about. Why not minimise their number directly?",
        "zero-one-combinatorial",
        _right(
            "No slope shows the way down.",
            "The count is flat wherever it does not jump. That leaves a search over O(nᵈ) "
            "boundaries.",
        ),
        Choice("It has no minimum.", "It is a whole number from 0 to n, so it has one."),
        Choice(
            "The hinge fit makes the fewest mistakes anyway.",
            "It may prefer two small mistakes to one large one.",
        ),
    ),
    _ask(
        "As w turns full circle, in how many orders at most can it rank nine points in the plane?",
        "search-size",
        Choice("In any order at all", "The order changes only when w is normal to a pair."),
        _right(
            "72",
            "Each pair changes places twice. One direction for each order finds the best line.",
        ),
        Choice("About 3,000", "A search with so many directions meets the same orders many times."),
    ),
    _ask(
        "You raise C, and the total slack falls. What happens to the number of training errors?",
        "lower-hinge-fewer-errors",
        Choice("It always falls or stays.", "On some data it goes from 1 to 2."),
        Choice("It always stays.", "The boundary moves with C, so points can cross it."),
        _right(
            "It may rise.",
            "The slack is only an upper bound, and a bound can fall while the errors rise.",
        ),
    ),
    _ask(
        "The constrained form has n slack variables, and the hinge form none. Where do they go?",
        "slack-equals-hinge",
        Choice("They are all 0 at the optimum.", "Every point inside the margin has some slack."),
        _right(
            "Each is fixed once w and b are chosen.",
            "The objective presses each slack down to max(0, 1 − m), which is the hinge.",
        ),
        Choice("The hinge form only approximates them.", "The two have exactly the same optimum."),
    ),
    _ask(
        "A point with margin ½ is classified correctly. Why is it charged?",
        "slack-reading",
        _right(
            "That charge is what creates the margin.",
            "Without it every separator would cost nothing, and w could shrink towards 0.",
        ),
        Choice("Only to make the loss convex.", "max(0, −t) is convex too, and charges nothing."),
        Choice("It is not charged.", "Its slack is 1 − ½, so it costs C/2."),
    ),
    _ask(
        "Two solvers return the same w and different b. What follows?",
        "solution-unique",
        Choice("One of them is wrong.", "When no α is free, a whole interval of b can be optimal."),
        Choice("Their objectives differ.", "The objective can be flat in b over an interval."),
        _right("Both may be right.", "w and the objective are unique, so compare those."),
    ),
    _ask(
        "At the optimum, which rows can contribute to w = Σαyx?",
        "w-from-violators",
        Choice(
            "Only those inside the margin.",
            "With points at −1 and 1 and C = 1, no row is inside, and yet w = 1.",
        ),
        _right(
            "Those inside the margin, and those on it.",
            "A row inside pulls with C, and a row on the margin with anything from 0 to C.",
        ),
        Choice("All of them.", "A row beyond the margin has α = 0."),
    ),
    _ask(
        "A point beyond the margin moves further out on its own side. Which boundary follows it?",
        "outlier-table",
        _right(
            "That of the squared loss.",
            "The squared loss wants every margin to be 1, so it flattens w to bring that one down.",
        ),
        Choice("That of the hinge.", "The hinge is 0 past 1, so that point has no pull at all."),
        Choice("Neither.", "The squared loss charges for a margin above 1 too."),
    ),
    _ask(
        "You drag a point towards the wrong side until its α reaches C. What can happen to its "
        "cost if you go on, and the SVM is fitted again at each step?",
        "loss-stops-at-saturation",
        Choice("It has to stay as it is.", "C caps its α. Its cost only starts there."),
        Choice(
            "It can grow without limit.",
            "Only if the fit is held fixed. A refit never pays more than the majority label would.",
        ),
        _right(
            "It can rise, and later fall.",
            "It pays C·ξ, until it is so far out that the fit gives way to it.",
        ),
    ),
    _ask(
        "Which of these counts is never below the number of forced leave-one-out errors?",
        "loo-narrow-counts",
        _right(
            "The support vectors.",
            "A row with α = 0 is never a forced error. Counting αD² + ξ ≥ 1 is sharper still.",
        ),
        Choice(
            "The rows inside the margin.",
            "A row on the margin may be all that holds the boundary away from itself.",
        ),
        Choice("The free support vectors.", "There may be none, and yet forced errors."),
    ),
    _ask(
        "Every row of a fit is a support vector. What does that show?",
        "all-support-means-overfit",
        Choice(
            "The model has overfitted.",
            "Four points can all be support vectors, with no error in training or in any fold.",
        ),
        _right(
            "The support-vector bound says nothing.",
            "The bound is then n, and a large upper bound is no evidence of a large error.",
        ),
        Choice("The solver has not converged.", "It happens at exact optima, as with two points."),
    ),
)

EXERCISES = (
    PaperExercise(
        "Show that the hinge is never below the zero-one loss.",
        "Take the cases t ≤ 0, where 1 − t ≥ 1, and t > 0, where the zero-one loss is 0.",
        "hinge-bounds-zero-one",
    ),
    PaperExercise(
        "Minimise 12.31 on NINE without constraints, and match the objective of 12.26.",
        "At C = 1 both reach 31/8 with w = (½, 0). The two b may differ by up to ½.",
        "nine-objectives",
    ),
    PaperExercise(
        "Add a positive at (L, 0) to EIGHT, and move it out. When does the squared fit first err?",
        "Its boundary reaches the positives at x₁ = 3 when L = 401/24.",
        "outlier-table",
    ),
)
