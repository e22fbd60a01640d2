"""Every planted fault is caught, with its own cause or with none."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
import released
from in_process import check_here

import hingecheck
from hingecheck.checking.diagnosis.causes import CAUSES, Cause
from hingecheck.checking.diagnosis.guesses import always
from hingecheck.claims import catalogue
from hingecheck.reference import interior_point, subgradient
from hingecheck.reference.smo import fit as exact
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.formulation import Bias, Formulation
from hingecheck.verdict.problem import Answer, Problem

WRONG = Path(__file__).parents[1] / "planted" / "wrong.py"
SMO = {"engine": "smo"}


sys.path.append(str(WRONG.parent))


def planted(name):
    return getattr(__import__("wrong"), name)


def check(name, **options):
    remembers = name.startswith("caches")  # so it needs processes that can be started afresh
    run, solver = (
        (hingecheck.check, f"{WRONG}:{name}") if remembers else (check_here, planted(name))
    )
    report = run(solver, **options)
    # The faults that lean on another library's solver may shift with its version.
    if not name.startswith(("loose_", "few_svc")) and options.get("params", SMO) == SMO:
        released.require_the_same(name, report, options.get("accuracy"))
    return report


def causes(report):
    return [diagnosis.id for diagnosis in report.diagnoses]


@pytest.mark.parametrize("engine", ["smo", "interior-point"])
@pytest.mark.parametrize(
    ("name", "cause", "words"),
    [
        ("doubled_c", "scaled-c", "2·C"),
        ("mean_loss", "mean-loss", "mean"),
        ("fixed_c", "ignores-c", "C = 3"),
        ("negated_b", "bias-sign", "w·x − b"),
        ("penalised_b", "penalised-bias", "½b²"),
        ("no_b", "no-bias", "fixed at 0"),
        ("squared", "squared-hinge", "squared"),
        ("averaged_b", "wrong-bias", "over all support vectors. That goes wrong only when some α"),
        ("signed_alpha", "wrong-alpha", "α·y"),
    ],
)
def test_each_cause_is_named_on_two_engines(name, cause, words, engine):
    report = check(name, params={"engine": engine})
    assert causes(report) == [cause]
    assert words in report.diagnoses[0].text
    assert len(report.failures) == 1
    assert report.failures[0].failure.problem.n <= 4


@pytest.mark.parametrize(
    ("name", "cause", "words"),
    [
        ("slightly_more_c", "scaled-c", "1.05·C"),
        ("sevenfold_c", "scaled-c", "7·C"),
        ("inverse_c", "inverse-c", "1/C"),
        ("negated", "flipped-sign", "negated"),
        ("first_support_b", "wrong-bias", "first support vector"),
        ("nan_without_free", "wrong-bias", "only when no support vector is free"),
        ("zero_without_free", "wrong-bias", "b is 0. That goes wrong only when no support vector"),
        ("zero_b_when_flat", "wrong-bias", "only when the optimal w is 0"),
        ("centred", "wrong-bias", "not moved back"),
        ("standardised", "rescaled-data", "standardised"),
        ("drops_last_row", "ignores-row", "last row"),
        ("rounded", "rounded", "0.01"),
        ("balances_classes", "class-weights", "equal totals"),
        ("sorted_alpha", "wrong-alpha", "α is not."),
        ("few_smo_steps", "not-converged", "in place of 3"),
        ("few_svc_steps", "not-converged", "warns"),
        ("loose_svc", "loose-tolerance", "tol=1e-4"),
        ("loose_slsqp", "loose-tolerance", "ftol"),
        ("loose_osqp", "loose-tolerance", "CLARABEL"),
    ],
)
def test_further_causes(name, cause, words):
    report = check(name)
    assert causes(report) == [cause]
    assert words in report.diagnoses[0].text


def test_a_dual_without_its_half_is_not_taken_for_a_stall():
    assert causes(check_here(planted("dual_without_half"))) == ["dual-without-half"]


@pytest.mark.parametrize(
    ("name", "claim", "only_when"),
    [
        ("zero", "optimal", ""),
        ("shrunk_w", "optimal", ""),
        ("least_squares", "optimal", ""),
        ("drops_duplicates", "optimal", "two rows are the same point"),
        ("drops_contradictions", "optimal", "one point appears under both labels"),
        ("first_twenty_rows", "optimal", "there are more than 20 rows"),
        ("caps_c", "optimal", "C is 10 or more"),
        ("ignores_far_points", "optimal", ""),
        ("alpha_off_the_kkt", "kkt-three-cases", "one point appears under both labels"),
        ("crashes_without_free", "no-crash", "no support vector is free"),
        ("divides_by_spread", "finite", "a column is constant"),
        ("writes_to_x", "inputs-unchanged", ""),
        ("caches_by_shape", "history-free", ""),
        ("caches_by_x", "history-free", ""),
    ],
)
def test_a_fault_with_no_known_cause_is_caught_and_gets_none(name, claim, only_when):
    report = check(name)
    assert [failed.id for failed in report.failures] == [claim]
    assert causes(report) == (["wrong-alpha"] if claim == "kkt-three-cases" else [])
    assert only_when in report.tally.only_when


def test_balancing_shows_only_when_the_classes_differ_in_size():
    report = check("balances_classes")
    assert [failed.id for failed in report.failures] == ["optimal"]
    assert "the classes differ in size" in report.tally.only_when


def test_a_short_w_is_no_alpha_even_on_as_many_rows():
    """The release took it for α on two rows, and so stopped shrinking at three."""
    report, then = check_here(planted("only_planar")), released.RUNS["only_planar"]["report"]
    assert (report.reading, report.to_dict()["tally"]) == (then["reading"], then["tally"])
    assert [(c.id, c.failure.problem.n) for c in report.failures] == [("well-shaped", 2)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("few_descent_steps", "not-converged"),
        ("descends_with_decayed_b", "penalised-bias"),
        ("descends_on_doubled_c", "scaled-c"),
        ("penalised_b", "penalised-bias"),
        ("averaged_b", "wrong-bias"),
    ],
)
def test_approximate_tells_slow_from_wrong(name, cause):
    report = check(name, accuracy="approximate")
    assert not report.passed
    assert causes(report) == [cause]


def scaled_pegasos(X, y, lam, shrinks_always=True, tests_w=True):
    """Pegasos with w kept as s·V."""
    V, s, t = np.zeros(X.shape[1]), 1.0, 1
    for row in np.tile(y[:, None] * X, (100, 1)):
        t += 1
        inside = row @ V * (s if tests_w else 1) < 1
        s *= 1 - 1 / t if inside or shrinks_always else 1
        V += inside * row / (lam * t * s)
    return s * V, 0.0


PEGASOS = {"accuracy": "approximate", "objective": "lambda-mean", "bias": "none"}


def test_pegasos_must_shrink_w_on_safe_rows_too():
    assert check_here(scaled_pegasos, **PEGASOS).passed
    report = check_here(scaled_pegasos, params={"shrinks_always": False}, **PEGASOS)
    assert "classes lie apart" in report["optimal"].failure.message


def test_a_solver_that_heeds_c_is_never_said_to_ignore_it():
    report = check_here(scaled_pegasos, params={"tests_w": False}, **PEGASOS)
    assert report.exit_code == 1 and causes(report) == []


def test_a_hard_margin_that_gives_up_on_close_points_has_no_multiple_of_c():
    def fit(X, y, C):
        w, b, _ = interior_point.solve(X, y, np.full(len(y), 1e6))
        return (w, b) if abs(w).max() < 100 else (w * 100 / abs(w).max(), b)

    assert causes(check_here(fit)) == ["hard-margin"]


@pytest.mark.parametrize("factor", [1.01, 0.99])
@pytest.mark.parametrize("items", [2, 3])
def test_an_exact_answer_for_another_c_fails(factor, items):
    report = check_here(lambda X, y, C: exact(X, y, factor * C)[:items])
    assert (report.exit_code, causes(report)) == (1, ["scaled-c"])
    assert f"{factor}·C" in said(report)


def test_the_example_shows_the_cause_that_is_named():
    def fit(X, y, C):
        w, b, _ = exact(X, y, C)
        return (w, -b) if len(y) > 2 else (w / 2, -b)

    report = check_here(fit)
    failure = report["optimal"].failure
    assert causes(report) == ["bias-sign", "something-else"]
    assert failure.answer.w == pytest.approx(failure.better.w, abs=1e-2)


def test_a_cause_of_wrong_answers_is_not_shown_on_a_crash():
    def fit(X, y, C):
        assert X.shape[1] == 2
        w, b, _ = exact(X, y, C)
        return w, -b

    report = check_here(fit)
    assert [claim.id for claim in report.failures] == ["optimal", "no-crash"]
    assert [len(report.diagnoses_of(claim)) for claim in report.failures] == [2, 0]


def test_allowed_inexactness_is_not_called_a_second_fault():
    report = check_here(__import__("coursework").descent_negating_b, accuracy="approximate")
    assert causes(report) == ["bias-sign"]


def test_an_inexact_solver_is_told_of_the_level_that_it_would_pass():
    report = check_here(subgradient.fit, params={"steps": 200})
    assert not report.passed
    assert any("would pass --accuracy approximate" in note for note in report.notes)
    assert causes(report) == ["not-converged"]


def test_linear_svc_is_told_which_flags_declare_it():
    report = hingecheck.check("sklearn.svm:LinearSVC", loss="hinge", bias="free")
    assert report["optimal"].failure.problem.n <= 4
    assert causes(report) == ["squared-hinge", "penalised-bias"]
    assert "--loss squared-hinge" in str(report)
    assert "--bias penalised" in " ".join(str(report).split())


def said(report):
    return " ".join(diagnosis.text for diagnosis in report.diagnoses)


def one_sweep(X, y, C):
    """SMO on neighbouring rows, once."""
    signed, low, high = np.zeros(len(y)), np.minimum(0, C * y), np.maximum(0, C * y)
    for i in range(len(y) - 1):
        j, apart = i + 1, X[i] - X[i + 1]
        step = (y[i] - y[j] - signed @ X @ apart) / max(apart @ apart, 1e-12)
        step = min(step, high[i] - signed[i], signed[j] - low[j])
        step = max(step, low[i] - signed[i], signed[j] - high[j])
        signed[[i, j]] += step, -step
    w = signed @ X
    return w, np.sort(y - X @ w)[np.sum(y > 0)], signed * y


def test_a_stalled_smo_is_shown_a_pair_that_can_still_improve_the_dual():
    report = check_here(one_sweep)
    assert causes(report) == ["stalled"]
    i, j = map(int, re.search(r"problem above.* pair of rows (\d) and (\d)", said(report)).groups())
    problem, alpha = report["optimal"].failure.problem, report["optimal"].failure.answer.alpha
    moved = alpha.copy()
    moved[[i, j]] += 1e-3 * problem.y[[i, j]] * (1, -1)
    before, after = (
        a.sum() - np.sum(((a * problem.y) @ problem.X) ** 2) / 2 for a in (alpha, moved)
    )
    assert 0 <= moved.min() <= moved.max() <= problem.C
    assert after > before


def from_alpha(spoil):
    def fit(X, y, C):
        _, b, alpha = exact(X, y, C)
        alpha = spoil(alpha, y)
        return (alpha * y) @ X, b, alpha

    return fit


def unsigned_w(X, y, C):
    _, b, alpha = exact(X, y, C)
    return alpha @ X, b, alpha


def averaged(X, y, w):
    return w, (y - X @ w).mean()


def hard_margin(X, y, C):
    w, b, _ = interior_point.solve(X, y, np.full(len(y), 1e6))
    if (y * (X @ w + b)).min() < 0.99:
        raise ValueError("infeasible")
    return w, b


def through_the_origin(X, y, C):
    return bracket(Problem(X, y, C, form=Formulation(bias=Bias.NONE))).best.w


def mostly_negated_b(X, y, C):
    w, b, _ = exact(X, y, C)
    return (w, -b) if len(y) % 6 else (w / 2, b)


def mostly_averaged_b(X, y, C):
    w, _, alpha = exact(X, y, C)
    return (*averaged(X, y, w), alpha) if len(y) % 5 else one_sweep(X, y, C)


def doubled_c_or_a_crash(X, y, C):
    assert len(y) != 5
    return exact(X, y, 2 * C)


FAULTS = {
    "unbalanced": (from_alpha(lambda a, y: a * np.where(y > 0, 0.5, 1)), "infeasible-alpha", "Σαy"),
    "negative": (from_alpha(lambda a, y: a * y), "infeasible-alpha", "not in [0, C]"),
    "unsigned w": (unsigned_w, "w-not-from-alpha", "Σαyx is"),
    "hard margin": (hard_margin, "hard-margin", "infeasible when the classes overlap"),
    "hard margin, and b": (
        lambda X, y: averaged(X, y, hard_margin(X, y, 1)[0]),
        "hard-margin wrong-bias",
        "over all rows",
    ),
    "fixed C, and b": (
        lambda X, y: averaged(X, y, exact(X, y, 3)[0]),
        "ignores-c wrong-bias",
        "C = 3",
    ),
    "unused C, and a stall": (
        lambda X, y, C: exact(X, y, 2) if len(y) > 6 else one_sweep(X, y, 2),
        "ignores-c",
        "C = 2",
    ),
    "no C, and no SVM": (
        lambda X, y: (X.T @ y, 0),
        "ignores-c no-bias something-else",
        "no parameter",
    ),
    "doubled C, and b": (
        lambda X, y, C: averaged(X, y, exact(X, y, 2 * C)[0]),
        "scaled-c wrong-bias",
        "2·C",
    ),
    "a dual without Σαy = 0": (
        lambda X, y, C: averaged(X, y, through_the_origin(X, y, C)),
        "no-bias wrong-bias",
        "over all rows",
    ),
    "the same, inexactly": (
        lambda X, y, C: averaged(X, y, 1.01 * through_the_origin(X, y, C)),
        "no-bias",
        "its w is nearly optimal",
    ),
    "no b, and no SVM": (lambda X, y, C: C * X.T @ y, "no-bias something-else", "b is always 0"),
    "mostly the sign of b": (
        mostly_negated_b,
        "bias-sign something-else",
        "does not explain the other",
    ),
    "mostly b": (mostly_averaged_b, "wrong-bias something-else", "still violates KKT"),
    "and a crash": (doubled_c_or_a_crash, "scaled-c something-else", "with no answer"),
    "old NumPy": (lambda X, y, C: np.mat(X), "old-numpy", "`mat`. Use `np.asmatrix`"),
    "older NumPy": (lambda X, y, C: np.float(C), "old-numpy", "Use `float`"),
    "a crash": (lambda X, y, C: (X @ np.ones((99, 99)), 0), "", ""),
}


@pytest.mark.parametrize("name", FAULTS)
def test_broken_duals_own_costs_and_two_faults(name):
    solver, ids, words = FAULTS[name]
    report = check_here(solver)
    assert (report.exit_code, causes(report)) == (1, ids.split())
    assert words in said(report)


def test_a_program_that_is_mostly_unbounded_is_wrong_and_not_misread():
    def fit(X, y, C):
        if X.shape[1] == len(y) or not y.sum():
            return exact(X.T if X.shape[1] == len(y) != len(X) else X, y, C)
        return None, None

    report = check_here(fit, seed=2)  # whose first easy problems are all unbounded
    assert [claim.id for claim in report.failures] == ["well-shaped"]
    assert "infeasible or unbounded" in report.failures[0].failure.message


def test_columns_of_very_different_scales_are_named_only_if_scaling_helps():
    rng = np.random.default_rng(0)
    y = np.repeat([-1, 1], 10)
    X = (rng.normal(size=(20, 2)) + y[:, None]) * (1, 5000)
    problem = {"X": X.tolist(), "y": y.tolist(), "C": 1}
    report = check_here(planted("few_descent_steps"), problems=[problem])
    assert causes(report) == ["uneven-columns"]
    assert "column 1 is spread" in said(report)
    assert causes(check_here(planted("zero"), problems=[problem])) == []


def test_every_cause_points_to_a_claim():
    assert {cause.claim for cause in CAUSES.values()} <= catalogue.claims().keys()


def test_a_cause_is_added_by_one_entry(monkeypatch):
    guess = always("a margin of 2", lambda p, a: (p, Answer(a.w / 2, a.b / 2)))
    cause = Cause("wide-margin", "The margin is 2", "", "optimal", guesses=[guess])
    monkeypatch.setitem(CAUSES, cause.id, cause)
    report = check_here(lambda X, y, C: [2 * np.array(part) for part in exact(X, y, C)[:2]])
    assert said(report) == "Every answer is optimal for a margin of 2."
