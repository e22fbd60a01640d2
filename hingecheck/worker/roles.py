"""Which of a solver's parameters take X, y, C and the row weights."""

from enum import StrEnum

from hingecheck.errors import HingecheckError, Misread
from hingecheck.kinds import Model, Targets
from hingecheck.worker import vocabulary
from hingecheck.worker.setup import Setup
from hingecheck.worker.signatures import Interface, Parameters, required, takes_any
from hingecheck.worker.vocabulary import ADAPTER, normal


class Role(StrEnum):
    X = "X"
    Y = "y"
    COST = "C"
    WEIGHTS = "weights"


class TakesNoData(HingecheckError):
    pass


class Roles(dict[str, Role]):
    """By parameter. Names settle what they can, and position the rest."""

    def __init__(self, interface: Interface, setup: Setup) -> None:
        self._interface, self._setup, self._name = interface, setup, interface.name
        self |= {k: Role.WEIGHTS for k in interface.called if normal(k) in vocabulary.ROW_WEIGHTS}
        self |= dict.fromkeys(self._named_costs(), Role.COST)
        costless = Role.COST not in self.values() and setup.model is not Model.C_SVC
        self.takes_nu = costless and "nu" in interface.parameters and not setup.cost_name
        # These come with each problem too, but --param may give them a usual value.
        self._posed: set[str] = set()
        if self.takes_nu or (setup.model or "").startswith("nu-"):
            self._posed.add("nu")
        if setup.model and setup.model.targets is Targets.NUMBERS:
            self._posed.update(vocabulary.EPSILON)
        self._refuse_a_metric()
        self._place_data()
        if Role.COST not in self.values() and not self.takes_nu:
            self._place_unnamed_cost()
        self._check_the_rest()

    def _named_costs(self) -> list[str]:
        setup, parameters = self._setup, self._interface.parameters
        words = (*vocabulary.LAMBDA, "alpha") if setup.objective.takes_lambda else vocabulary.COST
        for word in [normal(setup.cost_name)] if setup.cost_name else words:
            if named := [key for key in parameters if normal(key) == word]:
                return named
        return []

    def _refuse_a_metric(self) -> None:
        first_two = list(self._interface.called)[:2]
        if set(first_two) & set(vocabulary.SCORED) and normal(first_two[0]) not in vocabulary.ROWS:
            raise TakesNoData(
                f"{self._name} takes {' and '.join(first_two)}, so it is a metric. "
                f"To check it as the hinge loss, give --exercise hinge-metric={self._name}."
            )

    def _place_data(self) -> None:
        interface, words = self._interface, {Role.X: vocabulary.ROWS, Role.Y: vocabulary.LABELS}
        # Of an object's attributes, `X` or `data` is what it remembers and not what it takes.
        free = self._free(interface.parameters if interface.is_class else interface.called)
        self |= {key: role for role in words for key in free if normal(key) in words[role]}
        missing = [role for role in words if role not in self.values()]
        if self._setup.model is Model.ONE_CLASS and Role.Y in missing:
            missing.remove(Role.Y)
        spare = self._free(interface.called)
        if len(spare) < len(missing):
            advice = (
                "If it is a one-class SVM, say --model one-class." if self.takes_nu else ADAPTER
            )
            raise TakesNoData(f"{self._name} does not take X and y.\n{advice}")
        self |= zip(spare, missing, strict=False)

    def _place_unnamed_cost(self) -> None:
        name, interface = self._name, self._interface
        if self._setup.cost_name:
            raise HingecheckError(f"{name} has no parameter {self._setup.cost_name}.")
        lambdas = [k for k in self._free(interface.parameters) if normal(k) in vocabulary.LAMBDA]
        if hasattr(interface.solver, "get_params") and "alpha" in interface.parameters:
            lambdas.append("alpha")
        if lambdas:
            raise Misread(
                f"{name} takes {lambdas[0]} and no C. Declare how it weighs the loss with "
                "--objective: lambda-mean for ½λ‖w‖² + mean loss, lambda-sum for the sum, "
                "full-lambda-mean or full-lambda-sum without the ½. "
                f"If {lambdas[0]} is C by another name, say --cost-name {lambdas[0]}."
            )
        if len(unset := self._unset()) == 1 and not interface.method:
            self[unset[0]] = Role.COST  # the third of fit(X, y, C), by any name
        elif self._setup.objective.takes_lambda:
            raise Misread(f"Say which parameter of {name} is λ: --cost-name NAME.")

    def _check_the_rest(self) -> None:
        name, interface = self._name, self._interface
        if unset := self._unset():
            flags = " ".join(f"--param {key}=VALUE" for key in unset)
            raise Misread(f"{name} needs a value for {', '.join(unset)}: give {flags}.")
        takes_any_key = takes_any(interface.solver) or takes_any(interface.function)
        for key in self._setup.params:
            if key in self:
                raise HingecheckError(f"{key} is part of each problem, so --param cannot set it.")
            if key not in interface.parameters and not takes_any_key:
                choices = ", ".join(k for k in interface.parameters if k not in self) or "none"
                raise HingecheckError(f"{name} has no parameter {key}. It has: {choices}.")

    def _free(self, keys: Parameters) -> list[str]:
        taken = {*self, *self._setup.params, *self._posed}
        return [key for key in keys if key not in taken]

    def _unset(self) -> list[str]:
        return self._free({k: p for k, p in self._interface.parameters.items() if required(p)})
