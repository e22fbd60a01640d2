"""Questions and exercises, each answered by a claim."""

from typing import NamedTuple


class Question(NamedTuple):
    asks: str
    answer: str
    claim: str


QUIZ = (
    Question(
        "Mistakes are what we care about. Why not minimise their number directly?",
        "The count is flat wherever it is not jumping, so no slope shows the way down. That "
        "leaves a search over O(nᵈ) hyperplanes.",
        "zero-one-combinatorial",
    ),
    Question(
        "The constrained form has n slacks, and the hinge form has none. Where do they go?",
        "Once (w, b) is chosen, each slack is pressed down to max(0, 1 − m). Equations 12.32 and "
        "12.33 show that there was never anything else to choose.",
        "slack-equals-hinge",
    ),
    Question(
        "Where does the hinge equal the zero-one loss, and how does the gap behave elsewhere?",
        "At t = 0, if a tie is a mistake, and from t = 1 on. The gap is 1 − t between those, so "
        "nearly 1 just right of 0. On the wrong side it is −t, and grows without bound.",
        "hinge-tight",
    ),
    Question(
        "A point with margin ½ is classified correctly. Why is it charged?",
        "That charge is what creates the margin. Without it every separator would cost nothing, "
        "and w could shrink towards 0 with the boundary anywhere between the classes.",
        "slack-reading",
    ),
    Question(
        "A correct point moves far out on its own side. Why does the squared-loss boundary follow "
        "it, while the hinge's stays?",
        "The squared loss wants every margin to be exactly 1, so it flattens w to bring the far "
        "point's margin down. The hinge is 0 past 1, so that point has no pull at all.",
        "outlier-table",
    ),
)

EXERCISES = (
    Question(
        "Show that the hinge is never below the zero-one loss.",
        "Take the cases t ≤ 0, where 1 − t ≥ 1, and t > 0, where the zero-one loss is 0.",
        "hinge-bounds-zero-one",
    ),
    Question(
        "Minimise 12.31 on NINE without constraints, and match the objective of 12.26.",
        "At C = 1 both reach 31/8 with w = (½, 0). The two b may differ by up to ½.",
        "nine-objectives",
    ),
    Question(
        "Add a positive at (L, 0) to EIGHT, and move it out. When does the squared fit first err?",
        "Its boundary reaches the positives at x₁ = 3 when L = 401/24, which is about 16.7.",
        "outlier-table",
    ),
)
