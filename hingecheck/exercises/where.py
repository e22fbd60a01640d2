"""What the wrong entries share, on every problem on which any is wrong."""

from collections.abc import Iterator, Sequence

import numpy as np

from hingecheck.exercises.sitting import Comparison
from hingecheck.reference import Array

_FEWEST = 4  # problems that could have shown otherwise: the first suggests it, the rest confirm it
PLACES = (
    *(f"{end}-{unit}" for end in ("first", "last") for unit in ("entry", "row", "column")),
    *("diagonal", "listed-rows", "listed-columns", "zeros", "negatives", "kink"),
)


def shared(values: Sequence[Comparison]) -> tuple[str, str] | None:
    """The narrowest of the PLACES that holds all of the wrong entries, and the words for it."""
    failures = [value for value in values if value.wrong.any()]
    smooth = sum(not value.at_kink for value in values)
    if min(len(failures), smooth) >= _FEWEST and all(value.at_kink for value in failures):
        return "kink", "when some margin is exactly at the kink of the hinge"
    # At a kink, the nearest right answer may spread an error over other entries.
    smooth_failures = [value for value in failures if not value.at_kink]
    if (place := _narrowest(failures)) or not (place := _narrowest(smooth_failures)):
        return place
    return place[0], f"{place[1]}, away from the kinks"


def _narrowest(failures: Sequence[Comparison]) -> tuple[str, str] | None:
    masks = [dict(_places(value)) for value in failures]
    sizes = {}
    for place in masks[0] if masks else ():
        pairs = [(each.get(place), value) for each, value in zip(masks, failures, strict=True)]
        covering = [mask for mask, value in pairs if mask is not None and mask[value.wrong].all()]
        if len(covering) == len(failures) and sum(not m.all() for m in covering) >= _FEWEST:
            sizes[place] = sum(int(mask.sum()) for mask in covering)
    return min(sizes, key=sizes.__getitem__, default=None)


def _places(value: Comparison) -> Iterator[tuple[tuple[str, str], Array]]:
    right = np.asarray(value.right)
    indices = np.indices(right.shape)
    units = {1: ("entry",), 2: ("row", "column")}.get(right.ndim, ())
    for unit, index, length in zip(units, indices, right.shape, strict=False):
        yield (f"first-{unit}", f"in its first {unit}"), index == 0
        yield (f"last-{unit}", f"in its last {unit}"), index == length - 1
        for name, listed in value.call.arguments.items() if value.call and unit != "entry" else ():
            if isinstance(listed, np.ndarray) and listed.dtype.kind == "i":
                words = f"in the {unit}s whose numbers occur in {name}"
                yield (f"listed-{unit}s", words), np.isin(index, listed)
    if right.ndim == 2:
        yield ("diagonal", "on its diagonal"), indices[0] == indices[1]
    if right.ndim and not value.at_kink:
        yield ("zeros", "where the right value is 0"), right == 0
        yield ("negatives", "where the right value is negative"), right < 0
