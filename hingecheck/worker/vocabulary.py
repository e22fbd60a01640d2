"""The names that people give things, in order of preference."""

import re

# Python reserves the word, so everyone spells it in a way of their own.
_SPELT_LAMBDA = re.compile(r"(reg_)?(lam(bda+|bd|b|da)?|lm?bda?)(_?(param|reg|val|value))?")


def normal(name: str) -> str:
    word = name.strip("_").lower()
    return "lambda" if _SPELT_LAMBDA.fullmatch(word) else word


ROWS = ("x", "xs", "x_train", "train_x", "xtrain", "data", "features", "inputs", "points")
LABELS = ("y", "ys", "y_train", "train_y", "ytrain", "labels", "label", "targets", "target")
COST = ("c", "cost", "c_param", "c_value")
LAMBDA = ("lambda", "reg", "reg_param", "reg_strength", "regularization", "regularisation", "l2")
ROW_WEIGHTS = ("sample_weight", "sample_weights")
EPSILON = ("epsilon", "eps")
SCORED = ("y_true", "y_pred", "y_score", "pred_decision")  # the arguments of a metric
METHODS = ("fit", "train", "solve")

W = ("coef", "w", "weights", "weight", "weight_vector", "coefs", "coefficients", "theta", "beta")
B = ("intercept", "b", "bias", "w0", "w_0", "b0", "theta0", "theta_0", "beta0", "beta_0", "offset")
ALPHA = (
    *("dual_coef", "alpha", "alphas", "lagrange_multipliers", "lagr_multipliers", "multipliers"),
    *("lambdas", "a"),
)
LIKE_ALPHA = re.compile(r"alpha|lagr|multiplier|dual_coef", re.IGNORECASE)
SUPPORT_INDICES = re.compile(r"^(?!_*(n|num)_).*(supp|sv|ind|idx|mask)", re.IGNORECASE)

TRAINS = re.compile(r"^(?!.*split).*(fit|train|solve|svm|smo|pegasos)", re.IGNORECASE)
RUNS = re.compile(r"run|learn|optimi[sz]e")  # a method that trains, if none sounds more like it
# What is returned in the place of b, and is no b.
HISTORY = re.compile(r"(?!(\w+_)?(b|bias|intercept)(_|$))\w*(loss|hist|cost|obj|err|acc|iter)\w*")
STEPS = re.compile(r"iter|epoch|steps|passes|sweeps|rounds|^t$")
TOLERANCE = re.compile(r"tol|^eps")
RATE = re.compile(r"rate|^lr$|^eta|^step(_?size)?$|^alpha$")
SETTING = re.compile(f"{STEPS.pattern}|{TOLERANCE.pattern}|{RATE.pattern}|kernel")  # and so no C
