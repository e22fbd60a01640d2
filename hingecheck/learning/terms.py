"""The symbols and words that the claims use, so that each claim can be read alone."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    name: str
    pattern: str
    meaning: str


def _symbol(letter: str) -> str:
    """The letter as a symbol, which may follow other symbols, and not as part of a word."""
    return rf"(?<![A-Za-z']){letter}(?![a-z])"


TERMS = (
    Term(
        "x, y",
        rf"\b[Rr]ows?\b|\b[Pp]oints?\b|{_symbol('[xy]')}",
        "A row of the data is a point x with a label y, which is +1 or −1.",
    ),
    Term("i, Σ", "[ᵢΣ]", "A subscript i picks one row, counting from 0, and Σ adds over the rows."),
    Term("#{…}", r"#\{", "#{…} is the number of rows, or other things, that fit the description."),
    Term("‖w‖", "‖", "‖w‖ is the length of the vector w."),
    Term(
        "n, d",
        _symbol("[nd]"),
        "There are n rows, of which n₊ are positive, and each point has d coordinates.",
    ),
    Term(
        "w, b, f",
        rf"\bscores?\b|\bboundary\b|{_symbol('[wbf]')}",
        "The weights w and the bias b give a point the score f = w·x + b. The boundary is where "
        "the score is 0.",
    ),
    Term(
        "m, t",
        rf"\bmargins?\b|\bband\b|{_symbol('[mt]')}",
        "The margin of a row is y·f, written m or t. It is positive if the row is classified "
        "correctly. The row is inside the margin, or the band, if m < 1, on it if m = 1, and "
        "beyond it if m > 1.",
    ),
    Term("h", rf"\bhinge\b|{_symbol('h')}", "The hinge loss is h(t) = max(0, 1 − t)."),
    Term(
        "zero-one loss",
        r"zero-one|1\[",
        "The zero-one loss counts a mistake. It is 1 if t ≤ 0 and otherwise 0, written 1[t ≤ 0].",
    ),
    Term(
        "training error",
        "training error",
        "A training error is a row that the fit to all the rows gets wrong. A row on the boundary "
        "counts as one, unless the text says otherwise.",
    ),
    Term("ξ", r"ξ|\b[Ss]lacks?\b", "The slack ξ = h(m) is how far a row falls short of m = 1."),
    Term(
        "C",
        r"(?<![A-Za-z])C(?![a-z]{2}|SR)",
        "C is the price of one unit of slack. You choose it.",
    ),
    Term(
        "P, P*",
        rf"\bobjectives?\b|\boptim(um|a|al)\b|{_symbol('P')}",
        "The SVM minimises the objective P = ½‖w‖² + C·Σξ. Its minimum is P*, at the weights w*.",
    ),
    Term("B", _symbol("B"), "B is the interval of the b that are optimal. It is often one point."),
    Term(
        "α",
        r"α|\bmultipliers?\b|\bdual\b|\bduality\b",
        "The multiplier α, from 0 to C, is the force with which a row pulls on the fit: w = Σαyx. "
        "The dual is the same problem, stated in terms of α.",
    ),
    Term(
        "support vector",
        r"[Ss]upport vector|\b[Ff]ree\b(?! b\b)",
        "A support vector is a row with α > 0. It is free if α < C, and at the bound if α = C.",
    ),
    Term(
        "hard margin",
        r"hard.margin|separable",
        "Data are separable if some boundary makes no mistake. The hard margin is the fit to such "
        "data that allows no slack at all.",
    ),
    Term("D", _symbol("D"), "The diameter D is the largest distance between two points."),
    Term(
        "fold",
        r"\bfolds?\b(?! of a cross)|[Ll]eave-one-out|forced",
        "To estimate the error, leave one row out, fit the rest, and test that fold on the row. It "
        "is a leave-one-out error if it has m ≤ 0 there, and a forced error if that is so "
        "whichever optimal b the fold takes.",
    ),
    Term(
        "subgradient",
        "subgradient",
        "A subgradient g is the slope of a plane that touches P and is nowhere above it.",
    ),
    Term(
        "K",
        r"\bkernel\b|Gram",
        "A kernel K stands for the inner product of two points. The Gram matrix holds it for every "
        "pair of rows.",
    ),
    Term("convex", "convex", "A function is convex if no chord of its graph dips below the graph."),
    Term(
        "hyperplane",
        "hyperplane",
        "A hyperplane is a flat boundary: a line in the plane, or a plane in space.",
    ),
    Term(
        "regulariser",
        "regulariser",
        "The regulariser is the term ½‖w‖², which keeps the weights small whatever the data are.",
    ),
    Term(
        "squared loss",
        "squared.(loss|fit|error)",
        "The squared loss is (1 − m)², which least-squares regression charges for the labels ±1.",
    ),
    Term(
        "duality gap",
        "duality gap|Lagrangian",
        "The Lagrangian is the objective with each constraint priced by a multiplier. Its minimum "
        "is the value of the dual, which is never above P*. The duality gap is P less that value.",
    ),
    Term(
        "perceptron",
        "perceptron",
        "The perceptron goes through the rows, and adds y·x to w and y to b at each mistake.",
    ),
    Term(
        "accepted",
        "accepted answer|is accepted like|answer as good|fit is accepted|tolerance",
        "An answer is accepted if it is optimal once each margin is forgiven a small tolerance, "
        "which is about 0.001 unless you ask for another accuracy.",
    ),
    Term(
        "CSR",
        "CSR",
        "CSR is SciPy's format for a sparse matrix, which stores only the filled cells.",
    ),
    Term(
        "γ",
        r"gamma|γ",
        "Gamma, or γ, sets the scale of a kernel, as in the Gaussian K = exp(−γ·distance²).",
    ),
    Term(
        "one-vs-rest",
        "one-vs-|one against one|binary problems",
        "With several classes, one-vs-rest fits each class against all the others, and one-vs-one "
        "fits each pair of classes and lets the fits vote.",
    ),
    Term(
        "SMO, LIBSVM",
        "SMO|LIBSVM|LIBLINEAR",
        "SMO is a method that improves two multipliers at a time. The library LIBSVM uses it, and "
        "LIBLINEAR is its relative for the linear kernel.",
    ),
    Term(
        "EIGHT",
        "EIGHT|NINE",
        "EIGHT is a data set with positives at (3, ±1) and (6, ±1), and negatives at (1, 0), "
        "(0, ±1) and (−1, 0).",
    ),
    Term(
        "NINE", "NINE", "NINE adds a negative at (9/2, 0) to EIGHT, so that no line separates it."
    ),
    Term(
        "12.26 to 12.33",
        r"\b12\.\d\d",
        "These are equations of Deisenroth, Faisal and Ong, Mathematics for Machine Learning. "
        "12.26 states the SVM with a slack variable for each row, and 12.31 with the hinge.",
    ),
)


def used_in(text: str) -> list[Term]:
    """The terms in the text, and those that their meanings use in turn."""
    found: list[Term] = []
    while more := [term for term in TERMS if term not in found and re.search(term.pattern, text)]:
        found += more
        text = " ".join(term.meaning for term in more)
    return sorted(found, key=TERMS.index)
