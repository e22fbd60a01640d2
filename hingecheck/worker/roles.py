"""Which of a solver's parameters take X, y, C and the row weights."""

from enum import StrEnum

from hingecheck.errors import HingecheckError, Misread
from hingecheck.kinds import Model, Targets
from hingecheck.worker import vocabulary
from hingecheck.worker.setup import Guessed, Objective, Setup
from hingecheck.worker.signatures import Interface, Parameters, required, takes_any
from hingecheck.worker.values import Message
from hingecheck.worker.vocabulary import normal


class Role(StrEnum):
    X = "X"
    Y = "y"
    COST = "C"
    WEIGHTS = "weights"


class TakesNoData(HingecheckError):
    """It has no parameters for X and y."""


class Roles(dict[str, Role]):
    """By parameter. Names settle what they can, and position the rest."""

    def __init__(self, interface: Interface, setup: Setup) -> None:
        self._interface, self._setup, self._name = interface, setup, interface.name
        self.guessed: dict[str, Guessed] = {}  # the parameters that only position settled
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

    def settle(self) -> None:
        """Place the rest, or refuse. What is placed by then still serves to sketch an adapter."""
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
        if interface.is_class and not any(map(required, interface.called.values())):
            spare = [
                key for key in self.unset if not vocabulary.SETTING.search(normal(key))
            ] or spare
        if len(spare) < len(missing):
            error = TakesNoData(f"{self._name} does not take X and y.")
            error.suggestions = [{"model": Model.ONE_CLASS}] if self.takes_nu else []
            raise error
        placed = dict(zip(spare, missing, strict=False))
        self |= placed
        if (interface.method or interface.name) != "fit":  # whose first two are X and y
            self.guessed |= dict.fromkeys(placed, Guessed.DATA)

    def _place_unnamed_cost(self) -> None:
        name, interface = self._name, self._interface
        if self._setup.cost_name:
            raise HingecheckError(f"{name} has no parameter {self._setup.cost_name}.")
        lambdas = [k for k in self._free(interface.parameters) if normal(k) in vocabulary.LAMBDA]
        if hasattr(interface.solver, "get_params") and "alpha" in interface.parameters:
            lambdas.append("alpha")
        if lambdas:
            error = Misread(f"{name} takes {lambdas[0]} and no C, so its objective must be stated.")
            error.suggestions = _as_the_cost(lambdas[0])
            raise error
        unset = [key for key in self.unset if not vocabulary.SETTING.search(normal(key))]
        if len(unset) == 1 and not interface.method:
            self[unset[0]] = Role.COST  # the third of fit(X, y, C), by any name
            self.guessed[unset[0]] = Guessed.COST
        elif self._setup.objective.takes_lambda:
            error = Misread(f"It cannot be told which parameter of {name} is λ.")
            error.suggestions = [{"cost_name": key} for key in self._free(interface.parameters)]
            raise error

    def _check_the_rest(self) -> None:
        name, interface = self._name, self._interface
        if unset := self.unset:
            flags = " ".join(f"--param {key}=VALUE" for key in unset)
            error = Misread(f"{name} needs a value for {', '.join(unset)}.")
            error.sketch = f"Give {flags}."
            raise error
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

    @property
    def unset(self) -> list[str]:
        return self._free({k: p for k, p in self._interface.parameters.items() if required(p)})


def _as_the_cost(name: str) -> list[Message]:
    objectives = sorted(Objective, key=lambda objective: not objective.takes_lambda)
    return [{"objective": objective, "cost_name": name} for objective in objectives]
