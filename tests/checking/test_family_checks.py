"""Checking the relatives of the SVM: reading a solver's model, and judging it by that one."""

import sys
from functools import partial

import numpy as np
import pytest
from in_process import check_here

import hingecheck
from hingecheck import Command, HingecheckError
from hingecheck.checking.options import Options
from hingecheck.checking.posing import posing_for
from hingecheck.claims import catalogue
from hingecheck.claims.suite import COURSE, EXERCISES
from hingecheck.cli.check import options_from_flags
from hingecheck.problems.pool import pool, posable, well_conditioned_pool
from hingecheck.problems.records import to_record
from hingecheck.reference import family, interior_point
from hingecheck.solvers.process import Profile

pytest.importorskip("sklearn")
from planted.relatives import FAMILY, TIGHT
from sklearn.linear_model import LogisticRegression, SGDClassifier, SGDRegressor
from sklearn.metrics import hinge_loss
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC, OneClassSVM

LINE = {"X": [[0], [1], [3], [4]], "y": [-1, -1, 1, 1], "C": 10}
THREE = {"X": [[0, 1], [1, 0], [3, 1], [4, 3], [2, 5], [1, 4]], "y": [*"bbccaa"], "C": 2}
SVM_TRAIN = [sys.executable, "-m", "hingecheck.solvers.libsvm"]


@pytest.fixture(autouse=True)
def small_pool(monkeypatch):
    monkeypatch.setattr("hingecheck.checking.plan.pool", lambda seed: pool(seed)[:12])
    monkeypatch.setattr("hingecheck.checking.minimise.MOST_TRIES", 25)


check = partial(check_here, most_rows=0)


class Balancing(SVC):
    def __init__(self, C=1):
        super().__init__(C=C, kernel="linear", class_weight="balanced")


def posed(count=6, **declared):
    pose = posing_for(Options.of(declared), Profile())
    return list(map(to_record, posable(map(pose, pool(0)[:count]))))


@pytest.mark.parametrize("name", FAMILY)
def test_correct_solvers_of_each_model_pass(name):
    member = FAMILY[name]
    for report in (
        check(member.stock, claims="history-free", **member.terms),
        check(member.right, **member.declared),
    ):
        assert report.passed, report


@pytest.mark.parametrize("name", FAMILY)
def test_a_planted_fault_of_each_model_gets_a_proof_that_repeats(name):
    member = FAMILY[name]
    report = check(member.wrong, **member.declared)
    failure = report["optimal"].failure
    assert failure.better_objective < failure.objective
    assert "better" in str(report) and "better" in report.to_html()
    proof = report.to_dict()["claims"][0]["counterexample"]
    assert check(member.wrong, problems=[proof], **member.declared).exit_code == 1
    assert check(member.right, problems=[proof], **member.declared).exit_code == 0


@pytest.mark.parametrize(
    ("solver", "options", "causes"),
    [
        (FAMILY["crammer-singer"].wrong, {"model": "crammer-singer"}, ["other-model"]),
        (FAMILY["balanced"].right, {}, ["class-weights"]),
        (interior_point.fit, {"class_weight": (1, 3)}, ["class-weights"]),
        (LinearSVC(multi_class="crammer_singer", **TIGHT), {"bias": "free"}, ["penalised-bias"]),
        (SVR(kernel="linear", max_iter=2), {}, ["stopping-rule"]),
    ],
)
def test_another_member_of_the_family_is_named(solver, options, causes):
    assert [diagnosis.id for diagnosis in check(solver, **options).diagnoses] == causes


@pytest.mark.parametrize(
    ("solver", "problem", "said"),
    [
        (SVC(kernel="linear", class_weight={-1: 1, 1: 3}), LINE, "class weights: 1, 3"),
        (SVC(class_weight={1: 3}), LINE, "class weights: 1, 3"),
        (SVC(class_weight={"a": 2, "c": 5}), THREE, "C·Σ"),
        (NuSVC(kernel="linear", nu=0.9), LINE, "ν-SVC"),
        (NuSVC(), THREE, "ν-SVC"),
        (SVR(kernel="poly", epsilon=0.25), LINE | {"y": [0.5, 1, 4, 2]}, "ε-SVR"),
        (OneClassSVM(), {"X": LINE["X"]}, "one-class"),
        (OneVsRestClassifier(SVC()), THREE, "rbf"),
        (OneVsOneClassifier(SVC(kernel="linear")), THREE, "C·Σ"),
        (OneVsOneClassifier(make_pipeline(SVC())), THREE | {"labels": [2, 1, 3]}, "rbf"),
        (Balancing(), LINE | {"y": [-1, 1, -1, -1]}, "balanced"),
        (make_pipeline(SVC(kernel="precomputed", break_ties=True)), THREE, "precomputed"),
    ],
    ids=lambda value: " ".join(repr(value).split())[:30],
)
def test_an_estimator_says_which_model_it_is(solver, problem, said):
    report = check(solver, problems=[problem], library=True)
    assert report.passed, report
    assert said in report.formulation
    assert {report[claim].outcome for claim in ("optimal", "row-by-row")} == {"passed"}


def test_a_class_gets_the_weight_that_names_its_label():
    class Deaf(SVC):
        def fit(self, X, y):
            self.class_weight = None
            return super().fit(X, y)

    report = check(Deaf(class_weight={"a": 2, "c": 0.125}), problems=[THREE])
    assert report["optimal"].failure.problem.form.class_weight == (2, 1, 0.125)


def test_a_pipeline_takes_the_names_of_its_step():
    options = {"cost_name": "svc__C", "params": {"svc__kernel": "linear"}, "problems": [LINE]}
    assert "kernel" not in (report := check(make_pipeline(SVC()), **options)).formulation
    assert report.passed


@pytest.mark.parametrize(
    ("solver", "options", "cause"),
    [
        (SGDClassifier(penalty=None), {}, "penalty=None"),
        (SGDClassifier(loss="log_loss"), {"objective": "lambda-mean"}, "loss='log_loss'"),
        (SGDClassifier(loss="epsilon_insensitive"), {"objective": "lambda-mean"}, "loss='eps"),
        (SGDRegressor(loss="huber"), {}, "loss='huber'"),
        (LinearSVC(loss="hinge", dual=False), {}, "dual=False does not go with loss='hinge'"),
        (SVC(break_ties=True, decision_function_shape="ovo"), {}, "break_ties=True"),
        (SVC(tol=-1), {}, "'tol' parameter"),
        (LogisticRegression(), {}, "LogisticRegression is none"),
        (SVC(class_weight={0: 0, 1: 1, 2: 1}), {}, "refuses a class of weight 0"),
        (SVC(class_weight={0: -1, 1: 1}), {}, "class_weight must be"),
        (hinge_loss, {}, "--exercise hinge-metric"),
        (family.fit_nu_svc, {}, "--model"),
        (family.fit_one_class, {}, "--model one-class"),
        (interior_point.fit, {"model": "svr"}, "--epsilon"),
        (interior_point.fit, {"nu": 0.5}, "has no nu"),
        (interior_point.fit, {"model": "tree"}, "one of c-svc, crammer"),
        (interior_point.fit, {"problems": [THREE]}, "--model"),
        (interior_point.fit, {"problems": [LINE | {"model": "svr"}]}, "--model"),
        (interior_point.fit, {"problems": [LINE | {"class_weight": [1, 2]}]}, "class_weight"),
        (NuSVC(nu=0.9), {"problems": [LINE | {"y": [0, 0, 0, 1]}]}, "nu must be below 0.5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_problem_is_refused_by_name(solver, options, cause):
    with pytest.raises(HingecheckError, match=cause):
        check(solver, **options)


def test_an_assignment_sets_the_problem_whatever_the_solver_says(tmp_path):
    (tmp_path / "assignment.toml").write_text("schema = 2")
    solver = "solver = SVC(kernel='linear', class_weight={1: 3})"
    (tmp_path / "svm.py").write_text(f"from sklearn.svm import SVC\n{solver}")
    report = hingecheck.check(tmp_path / "svm.py", assignment=tmp_path / "assignment.toml").report
    assert (report.exit_code, "weights" in report.formulation) == (1, False)


def test_balancing_that_is_hidden_is_refused_and_once_declared_is_judged():
    def by_rows(X, y, C, sample_weight=None):
        model = SVC(kernel="linear", C=C, class_weight="balanced").fit(X, y, sample_weight)
        return model.coef_[0], model.intercept_[0]

    problem = {"X": [[0], [1], [2], [4]], "y": [-1, 1, -1, 1], "C": 1, "weights": [1, 5, 1, 1]}
    options = {"problems": [problem], "claims": "weight-repeats-row"}
    for solver, code in ((by_rows, 1), (FAMILY["balanced"].right, 0)):
        with pytest.raises(HingecheckError, match="--class-weight balanced"):
            check(solver, **options)
        assert check(solver, class_weight="balanced", **options).exit_code == code


@pytest.mark.parametrize(
    ("solver", "problem"),
    [
        (SVC(), LINE),
        (SVC(kernel="linear"), LINE | {"weights": [1, 2, 0.5, 1], "y": [3, 7, 3, 7]}),
        (SVC(kernel="linear"), THREE),
        (SVR(kernel="linear"), LINE),
        (OneClassSVM(), LINE),
    ],
)
def test_a_users_problem_works_with_every_claim(solver, problem):
    laws = [c.id for c in catalogue.claims().laws if c.law.suite not in (EXERCISES, COURSE)]
    report = check(solver, problems=[problem], claims=laws)
    real = {"support-names-rows", "sparse-repeated", "zero-weight-class"}
    real |= {"sparse-zero-weight-class", "parameter-edges", "parameter-edges-sparse"}
    real.add("balanced-classes" if "weights" in problem else "balanced-counts-weights")
    assert {failure.id for failure in report.failures} <= real, report
    assert report["unseen-rows"].outcome == report["fortran-order"].outcome == "passed"


def test_a_run_that_skips_all_that_was_asked_for_is_no_pass():
    report = check(interior_point.fit, claims=["sparse-input", "class-weights"])
    assert (report.exit_code, report["optimal"].outcome) == (2, "passed")
    assert "all that was asked for was skipped" in str(report)
    assert check(interior_point.fit, claims=["sparse-input", "fortran-order"]).passed


def test_probabilities_that_go_unchecked_are_noted():
    class Sure(SVC):
        def predict_proba(self, X):
            return np.eye(2)[(self.predict(X) > 0) * 1]

    assert "predict_proba was not checked" in str(check(Sure(), problems=[LINE]))
    assert not check(Sure(), problems=[LINE], library=True).notes


def test_library_claims_run_at_approximate():
    class Broken(SGDClassifier):
        def fit(self, X, y, sample_weight=None):
            return super().fit(X, y)

        def predict(self, X):
            return self.classes_[(self.decision_function(X) < 0) * 1]

    claims = ["weighted-mean", "sparse-input", "predictions-match-scores"]
    options = {"objective": "lambda-mean", "accuracy": "approximate", "claims": claims}
    options["problems"] = list(map(to_record, well_conditioned_pool(0)[:6]))
    assert check(SGDClassifier(), **options).passed
    assert [failure.id for failure in check(Broken(), **options).failures] == claims[::2]


def test_a_warm_start_is_meant_to_remember():
    options = {"objective": "lambda-mean", "accuracy": "approximate", "problems": [LINE]}
    report = check(SGDClassifier(warm_start=True), claims="refit-forgets", **options)
    assert report["refit-forgets"].outcome == "skipped"


def test_stress_works_with_a_kernel():
    class LosesTinyAlphas(SVC):
        def fit(self, X, y):
            super().fit(X, y)
            self.dual_coef_ = self.dual_coef_ * (self.C > 1e-3)
            self.intercept_ = self.intercept_ * (self.C > 1e-3)
            return self

    assert check(SVC(), claims="tiny-c").passed
    assert check(LosesTinyAlphas(), claims="tiny-c")["tiny-c"].outcome == "failed"


@pytest.mark.parametrize(
    "declared",
    [
        {"model": "svr", "kernel": "rbf"},
        {"model": "one-class", "kernel": "poly"},
        {"model": "nu-svc"},
        {"model": "one-vs-one", "class_weight": "balanced", "kernel": "precomputed"},
        {"model": "one-vs-one", "nu": 0.25},
        {"class_weight": [1, 3]},
    ],
    ids=str,
)
def test_svm_train_passes_as_each_model(program, declared):
    program("svm-train")
    report = hingecheck.check(Command(SVM_TRAIN), problems=posed(**declared), **declared)
    assert report.passed, report


def test_svm_train_takes_a_kernel_value_that_is_nearly_zero(program):
    program("svm-train")
    far = LINE | {"X": [[0], [1], [26], [27]]}
    assert hingecheck.check(Command(SVM_TRAIN), problems=[far], kernel="precomputed", gamma=1)


def test_an_option_of_svm_train_that_changes_the_model_is_refused(program):
    program("svm-train")
    with pytest.raises(HingecheckError, match=r"-w1 3.*--class-weight"):
        hingecheck.check(Command([*SVM_TRAIN, "-w1", "3"]), problems=[LINE])


@pytest.mark.parametrize(
    ("solver", "flags", "y"),
    [
        (SVR(), "--model svr --C 1", [0.5, 2, 10, 2]),
        (SVC(), "--model one-vs-one --C 1", [0, 2, 1, 2]),
        (OneClassSVM(), "--model One_Class", [1, 1, 1, 1]),
    ],
)
def test_a_data_file_holds_what_the_declared_model_needs(tmp_path, solver, flags, y):
    labels = ["ant", "cat", "Bee", "cat"] if "one-vs" in flags else [0.5, 2, 10, 2]
    rows = "".join(f"{x},{label}\n" for x, label in enumerate(labels))
    (file := tmp_path / "data.csv").write_text(f"x,target\n{rows}")
    options = options_from_flags(f"--data {file} {flags}")
    report = check(solver, data=options.data, model=options.model)
    assert report.passed and report.certificates[0].accepted, report
    low, high = report.certificates[0].optimum
    assert low <= high
    assert "one-class" in report.formulation or list(options.data["y"]) == y
