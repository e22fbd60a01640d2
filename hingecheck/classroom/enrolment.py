"""Which student of an earlier run has sent this, and which of their attempts is the newer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from hingecheck.classroom.names import bare
from hingecheck.classroom.results import Results
from hingecheck.classroom.submissions import Submission
from hingecheck.errors import HingecheckError
from hingecheck.marking.graded import Attempt, Sender
from hingecheck.marking.score import Flag

_COPYING_SECONDS = 60  # files that are copied together get dates this close, in any order


def enrol(submissions: Sequence[Submission], results: Results, enrolled: Mapping[str, str]) -> None:
    """Give each sender the id and the label that the folder has for them, or else a new label."""
    senders = [submission.sender for submission in submissions]
    known = {key: each.sender for key, each in results.earlier.items()}
    if len(used := {s.platform for s in (*senders, *known.values())} - {""}) > 1:
        raise HingecheckError(
            f"The work is from {' and '.join(sorted(used))}, whose ids may clash. "
            "Give each platform a folder of its own with --out."
        )
    absent = _by_name(known[key] for key in known.keys() - {sender.key for sender in senders})
    bearers = Counter(map(bare, enrolled.values())) | Counter(bare(s.name) for s in senders)
    labels = {sender.student for sender in known.values()}
    for submission in submissions:
        sender = submission.sender
        namesakes = absent[bare(sender.name)] if bearers[bare(sender.name)] == 1 else []
        if same := known.get(sender.key):
            _require_the_same_name(sender, same, enrolled, results)
        elif len(namesakes) == 1 and bool(namesakes[0].id) != bool(sender.id):
            # Work that comes once by the platform and once by hand has only its name in common.
            same = namesakes[0]
            note = f"{sender.name} was taken for {same.student} of an earlier run."
            submission.flags[Flag.MATCHED_BY_NAME] = note
            if same.id:
                sender.name, sender.id, sender.platform = same.name, same.id, same.platform
            else:
                results.rekey(same.key, sender.key)
        if same:
            sender.student = same.student
        elif sender.student in labels:
            sender.student = f"{sender.name} ({sender.id or 'no id'})"
        labels.add(sender.student)


def alike(senders: Iterable[Sender]) -> list[str]:
    """Those who may be one person. Two ids are two people."""
    return [
        " and ".join(sender.student for sender in namesakes)
        for namesakes in _by_name(senders).values()
        if len(namesakes) > 1 and not all(sender.id for sender in namesakes)
    ]


def why_older(given: Attempt, is_late: bool, stored: Attempt, was_late: bool) -> str:
    """Why the work that is given is taken for older than other work that is stored, if it is."""
    if given.number and stored.number and given.number != stored.number:
        return "it was uploaded earlier" if given.number < stored.number else ""
    if not given.files:
        return "it is empty"
    if is_late != was_late:
        return "it is on time and the other is late; if it is newer, add --late" if was_late else ""
    if given.files in stored.replaced and given.source != stored.source:
        return "the other has replaced it before"
    if 0 < given.saved < stored.saved - _COPYING_SECONDS:
        return "its files have earlier dates; if it is newer, save them again"
    return ""


def _by_name(senders: Iterable[Sender]) -> defaultdict[str, list[Sender]]:
    found = defaultdict(list)
    for sender in senders:
        found[bare(sender.name)].append(sender)
    return found


def _require_the_same_name(
    sender: Sender, known: Sender, enrolled: Mapping[str, str], results: Results
) -> None:
    names = bare(known.name), bare(enrolled.get(sender.id, known.name))
    if bare(sender.name) not in names:
        raise HingecheckError(
            f"The id {sender.id} is {sender.name}'s here, and was {known.name}'s in an earlier "
            f"run into {results.folder}. If they are one student, give a --gradebook that has the "
            f"new name, or delete reports/{results.stem(known)}.json there."
        )
