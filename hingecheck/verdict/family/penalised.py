"""The binary C-SVM with another penalty: L1, an elastic net, or a b that is scaled within it."""

from dataclasses import dataclass

from hingecheck.kinds import Model
from hingecheck.reference import family
from hingecheck.reference.program import Program
from hingecheck.verdict.family.translated import Translated
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rationals import Rationals


@dataclass(frozen=True)
class PenalisedClassifier(Translated):
    model = Model.C_SVC

    def obstacle(self, problem: Problem) -> str:
        return Formulation.obstacle(self, problem) or super().obstacle(problem)

    def translate(self, problem: Problem) -> Program:
        return family.classification(problem.features, problem.y, problem.costs)

    def balanced(self, problem: Problem, program: Program, alpha: Rationals) -> Rationals:
        return alpha.levelled(problem.y > 0)
