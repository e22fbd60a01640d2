"""A way through the claims for a newcomer, from the hinge to the leave-one-out bounds."""

from typing import NamedTuple


class Step(NamedTuple):
    claim: str
    asks: str
    answer: str
    experiment: str  # on the points that the playground starts with


PATH = (
    Step(
        "hinge-pieces",
        "What does the hinge charge for a point?",
        "The margin t of a point is its score times its label, so it is positive when the point is "
        "on its own side. A margin of 1 or more is free. Any other point pays for what it lacks.",
        "Drag point 8 slowly to the left, and watch its dot slide down the hinge to 0.",
    ),
    Step(
        "zero-one-combinatorial",
        "Why not simply count the mistakes?",
        "A small move of the boundary rarely changes the count, so the count cannot tell a solver "
        "which way to go. The hinge can.",
        "Move point 8 a little to the left. The hinge loss changes, and the zero-one loss stays.",
    ),
    Step(
        "hinge-bounds-zero-one",
        "What does the hinge say about the mistakes?",
        "Every mistake costs at least 1, so a fit with a small hinge loss makes few mistakes.",
        "Flip some labels, and try to make the zero-one loss larger than the hinge loss.",
    ),
    Step(
        "slack-equals-hinge",
        "What is a slack?",
        "We ask every point for a margin of 1, and its slack ξ is how much we let it off. Slack "
        "has a price, so no point gets more than it needs, and that amount is its hinge loss.",
        "Flip point 2. Each red line shows how far a point is from its own edge of the band.",
    ),
    Step(
        "two-forms-agree",
        "What does the SVM minimise?",
        "It adds two costs: ½‖w‖², which is small when the band is wide, and C times the total "
        "hinge loss. Books write this with or without slack variables, and both mean the same.",
        "Check that P is ½‖w‖² + C·Σξ. Then move any point, and check it again.",
    ),
    Step(
        "hard-margin-problem",
        "Why does a short w mean a wide margin?",
        "The band runs from a score of −1 to a score of +1. The shorter w is, the more slowly the "
        "score changes, and so the further apart those two lines are.",
        "Flip point 8, so that a line separates the classes. Then drag point 4 to the right: the "
        "band narrows and w grows.",
    ),
    Step(
        "c-trades-margin",
        "What does C do?",
        "It sets the balance between the two costs. A small C buys a wide band with much slack, "
        "and a large C gives up width to save slack.",
        "Slide C down. The band widens and the hinge loss grows.",
    ),
    Step(
        "solution-unique",
        "Is there just one answer?",
        "There is one w. But moving the boundary sideways can help some points exactly as much as "
        "it hurts others, and then many b are equally good.",
        "Slide C to 1, and then move the second slider. The boundary moves, and P stays the same.",
    ),
    Step(
        "dual-problem",
        "Where do the multipliers α come from?",
        "Think of each point as pulling on the boundary with a force α. At the optimum the pulls "
        "of the two classes balance, and together they make up w.",
        "Open the numbers of each point. The α of the positives add up to those of the negatives.",
    ),
    Step(
        "kkt-three-cases",
        "What does its α say about a point?",
        "A point beyond the band does not pull. A point on its edge pulls just enough to stay "
        "there. A point that has slack pulls as hard as it can, which is C.",
        "Drag point 8 slowly to the left, until it is among the other negatives. It is filled at "
        "first, then ringed, and then hollow.",
    ),
    Step(
        "drop-non-support",
        "Which points matter?",
        "The points with α > 0 are called support vectors, and they alone decide w.",
        "Move a hollow point around outside the band, on its own side. The fit stays as it is.",
    ),
    Step(
        "loo-support-bound",
        "What does one fit say about points that it has not seen?",
        "Leave a point out, fit the rest, and see whether that fit gets the point right. If the "
        "point had no pull, w does not change, so only support vectors can be forced errors.",
        "Flip some labels and watch the leave-one-out count. The table of numbers shows that each "
        "point that goes wrong when it is left out has α > 0.",
    ),
    Step(
        "xi-alpha",
        "Can that bound be sharpened?",
        "Yes. A point with little slack that pulls only weakly cannot be carried across the "
        "boundary by losing its own pull, so it need not be counted.",
        "Flip point 8 and slide C down to 0.1. There are support vectors, and yet no point goes "
        "wrong when it is left out.",
    ),
)
