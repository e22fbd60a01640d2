"""The templates of a course's files, and what each preset fills in."""

import jinja2

_SVM_LIBRARIES = ["sklearn.svm", "sklearn.linear_model", "libsvm", "liblinear", "hingecheck"]
_OPTIMISERS = ["cvxpy", "cvxopt", "qpsolvers", "quadprog", "scipy.optimize"]
PRESETS: dict[str, dict[str, object]] = {
    "qp": {
        "title": "A soft-margin SVM as a quadratic program",
        "accuracy": "standard",
        "forbidden": _SVM_LIBRARIES,
        "exercises": {},
        "call_seconds": 10,
    },
    "smo": {
        "title": "A soft-margin SVM by sequential minimal optimisation",
        "accuracy": "standard",
        "forbidden": _SVM_LIBRARIES + _OPTIMISERS,
        "exercises": {},
        "call_seconds": 60,  # on one seed in a hundred, some problem takes over 600,000 steps
    },
    "subgradient": {
        "title": "A soft-margin SVM by subgradient descent",
        "accuracy": "approximate",
        "forbidden": _SVM_LIBRARIES + _OPTIMISERS,
        "exercises": {"hinge": 10, "objective": 10, "subgradient": 20},
        "call_seconds": 10,
    },
}
COURSES = ("multiclass-loss", "pegasos", "gradient-descent", "kernel-dual", "kernel-torch")
TASK = "task.md.j2"  # the start of a course's handout


def render_text(template: str, **context: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(context)
