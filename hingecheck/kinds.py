"""The kinds of problem and of input, in the words that the judge and a solver's process share."""

from enum import Enum, StrEnum, auto


class Targets(Enum):
    """What a model's y holds."""

    SIGNS = auto()
    CLASSES = auto()  # 0, 1, 2 and so on
    NUMBERS = auto()
    NONE = auto()  # all 1


class Model(StrEnum):
    """The name of a kind of SVM. Any name is one: these are only those that other code mentions.

    A solver's process cannot see the formulations, so the end of the name says what y holds.
    """

    C_SVC = "c-svc"
    NU_SVC = "nu-svc"
    SVR = "svr"
    ONE_CLASS = "one-class"
    ONE_VS_ONE = "one-vs-one"
    ONE_VS_REST = "one-vs-rest"
    CRAMMER_SINGER = "crammer-singer"

    @classmethod
    def _missing_(cls, name: object) -> "Model":
        model = str.__new__(cls, name)
        model._name_ = model._value_ = str(name)
        return model

    def __reduce_ex__(self, protocol: object) -> tuple[type["Model"], tuple[str]]:
        return Model, (self.value,)

    @property
    def targets(self) -> Targets:
        endings = {"svc": Targets.SIGNS, "svr": Targets.NUMBERS, "class": Targets.NONE}
        return endings.get(self.rpartition("-")[2], Targets.CLASSES)


class KernelName(StrEnum):
    LINEAR = "linear"
    RBF = "rbf"
    POLY = "poly"
    SIGMOID = "sigmoid"
    PRECOMPUTED = "precomputed"  # the solver is handed an RBF Gram matrix in place of X
    FUNCTION = "function"  # the estimator's own, which its process evaluates for the judge


class Layout(StrEnum):
    PLAIN = "plain"
    FORTRAN = "fortran"
    STRIDED = "strided"
    FLOAT32 = "float32"
    INTEGER = "integer"
    READ_ONLY = "read-only"
    CSR = "csr"
    CSR_UNSORTED = "csr-unsorted"
    CSR_REPEATED = "csr-repeated"

    @property
    def is_sparse(self) -> bool:
        return self in (Layout.CSR, Layout.CSR_UNSORTED, Layout.CSR_REPEATED)


class Question(StrEnum):
    """Something more that a solver is asked to do with a problem."""

    MANY_ROWS = "many-rows"  # score far more rows than it was trained on
    SAVED = "saved"  # save and load the model before it scores them
    PROBABILITIES = "probabilities"
    FIGURES = "figures"  # report what the model says of itself, such as its score
    CLONED = "cloned"  # fit a clone of the model
    GAMMA_SCALE = "gamma-scale"  # work out the kernel's gamma for itself, by this rule
    GAMMA_AUTO = "gamma-auto"
    ONE_CLASS = "one-class"  # after the fit, outlive this misuse
    NAN = "nan"
    WRONG_WIDTH = "wrong-width"
