"""A way through the claims for a newcomer, from the hinge to the leave-one-out bounds."""

from typing import NamedTuple

from hingecheck.problems.worked import worked

START = worked("nine-c-10")  # which has all three kinds of α


class Lesson(NamedTuple):
    claim: str
    asks: str
    answer: str
    experiment: str  # on START


PATH = (
    Lesson(
        "hinge-pieces",
        "What does the hinge charge for a point?",
        "The margin t of a point is its score times its label, so it is positive when the point is "
        "on its own side. A point pays for whatever its margin lacks of 1, and otherwise nothing.",
        "Drag point 8 slowly to the left, and watch its dot slide down the hinge to 0.",
    ),
    Lesson(
        "zero-one-combinatorial",
        "Why not simply count the mistakes?",
        "A small move of the boundary rarely changes the count, so the count cannot tell a solver "
        "which way to go. The hinge can.",
        "Move point 8 a little to the left. The hinge loss changes, and the zero-one loss stays.",
    ),
    Lesson(
        "hinge-bounds-zero-one",
        "What does the hinge say about the mistakes?",
        "Every mistake costs at least 1, so a small total hinge loss means few training errors.",
        "Flip some labels, and try to make the zero-one loss larger than the hinge loss.",
    ),
    Lesson(
        "slack-equals-hinge",
        "What is a slack?",
        "We ask every point for a margin of 1, and its slack ξ is how much we let it off. Slack "
        "has a price, so no point gets more than it needs, and that amount is its hinge loss.",
        "Flip point 2. Each red line shows how far a point is from its own edge of the band.",
    ),
    Lesson(
        "two-forms-agree",
        "What does the SVM minimise?",
        "It adds two costs: ½‖w‖², which is small when the band is wide, and C times the total "
        "hinge loss. Books write this with or without slack variables, and both mean the same.",
        "Check that P is ½‖w‖² + C·Σξ. Then move any point, and check it again.",
    ),
    Lesson(
        "hard-margin-problem",
        "Why does a short w mean a wide margin?",
        "The band runs from a score of −1 to a score of +1. The shorter w is, the more slowly the "
        "score changes, and so the further apart those two lines are.",
        "Flip point 8, so that a line separates the classes. Then drag point 4 a little to the "
        "right: the band narrows and w grows.",
    ),
    Lesson(
        "c-trades-margin",
        "What does C do?",
        "It sets the balance between the two costs. A small C buys a wide band with much slack, "
        "and a large C gives up width to save slack.",
        "Slide C down to 0.1. The band widens and the hinge loss grows.",
    ),
    Lesson(
        "solution-unique",
        "Is there just one answer?",
        "There is one w. But moving the boundary sideways can help some points exactly as much as "
        "it hurts others, and then many b are equally good.",
        "Slide C to 1, and then move the second slider. The boundary moves, and P stays the same.",
    ),
    Lesson(
        "dual-problem",
        "Where do the multipliers α come from?",
        "Think of each point as pulling on the boundary with a force α. At the optimum the pulls "
        "of the two classes balance, and together they make up w.",
        "Open the numbers of each point. The α of the positives add up to those of the negatives.",
    ),
    Lesson(
        "kkt-three-cases",
        "What does its α say about a point?",
        "A point beyond the band does not pull. A point on its edge pulls just enough to stay "
        "there. A point that has slack pulls as hard as it can, which is C.",
        "Drag point 8 slowly to the left, until it is among the other negatives. It is filled at "
        "first, then ringed, and then hollow.",
    ),
    Lesson(
        "drop-non-support",
        "Which points matter?",
        "The points with α > 0 are called support vectors, and they alone decide w.",
        "Move a hollow point around outside the band, on its own side. The fit stays as it is.",
    ),
    Lesson(
        "loo-support-bound",
        "What does one fit say about points that it has not seen?",
        "Leave a point out and fit the rest. If every optimal b of that fit gets the point wrong, "
        "it is a forced error. A point that had no pull leaves the old fit optimal, so only "
        "support vectors can be forced errors.",
        "Flip some labels and watch the forced errors. The table of numbers shows that each of "
        "them has α > 0.",
    ),
    Lesson(
        "xi-alpha",
        "Can that bound be sharpened?",
        "Yes. Where a support vector lies does not rule it out, but the size of its α and its "
        "slack can. One with so little of both that αD² + ξ < 1 cannot be a forced error.",
        "Slide C down to 0.01. Fewer points have αD² + ξ ≥ 1 than are support vectors, and the "
        "forced errors are within both bounds.",
    ),
)
