"""Work that is made from a model answer, and what it earns."""

from dataclasses import replace

from hingecheck.course import assignment, model_answer
from hingecheck.marking.exam import Exam

_RECORDED = {}  # by the exam's terms, since many tests grade several files on the same ones


def edited(source, *edits):
    """`edits` are pairs of texts. The first place that has the one gets the other."""
    for right, wrong in zip(edits[::2], edits[1::2], strict=True):
        assert right in source
        source = source.replace(right, wrong, 1)
    return source


def model_of(folder, *edits):
    """The model answer as a student would have it, with some mistakes made in it."""
    return edited((folder / "private_model.py").read_text().partition("\n@mistake")[0], *edits)


def graded(folder, source, path=None, **more_files):
    terms = assignment.read(folder)
    files = {path or terms.solver.file: source, **more_files}
    exam = Exam(terms, terms.seed)
    if exam.terms not in _RECORDED and terms.course and not model_answer.kept(terms, terms.seed):
        _RECORDED[exam.terms] = exam.certified().recording
    exam = replace(exam, recording=_RECORDED.get(exam.terms, b""))
    return exam.mark({name: text.encode() for name, text in files.items()})


def lost(marked):
    assert marked.score.marks, marked.flags
    return {mark.part.split()[1] for mark in marked.score.marks if mark.score < mark.max_score}


def causes(marked):
    return {diagnosis.id: diagnosis.text for diagnosis in marked.report.diagnoses}
