"""People's names, as different systems spell them."""

import re
import unicodedata

_LATIN = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?(\w\w?)\b")


def bare(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    letters = filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold()))
    return "".join(map(_plain, letters))


def alphabetical(name: str) -> tuple[list[str], str]:
    """A key for sorting, with É among the Es, and Team 2 before Team 10."""
    padded = re.sub(r"\d+", lambda number: number[0].zfill(20), name)
    return [word for word in map(bare, padded.split()) if word], name


def _plain(letter: str) -> str:
    """Unicode does not take ø, ł or æ apart, but it says in their names what they are made of."""
    made_of = _LATIN.match(unicodedata.name(letter, ""))
    return made_of[1].lower() if made_of else letter
