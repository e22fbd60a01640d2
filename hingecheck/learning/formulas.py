"""A claim's formula as plain text, for the terminal and for a screen reader."""

import re

_SYMBOLS = {
    **{"alpha": "α", "delta": "δ", "xi": "ξ", "gamma": "γ"},
    **{"sum": "Σ", "Sigma": "Σ", "infty": "∞", "Vert": "‖", "cdot": "·", "in": "∈"},
    **{"leq": "≤", "geq": "≥", "rightarrow": "→", "Rightarrow": "⇒", "{": "｛", "}": "｝"},
    **dict.fromkeys(("quad", ",", " "), " "),
    **dict.fromkeys(("left", "right", "mathrm"), ""),
}
_GROUP = r"\{([^{}]*)\}"
_INNERMOST = (
    rf"(?P<two>frac|binom){_GROUP}{_GROUP}|(?P<one>[_^]|bar|sqrt){_GROUP}|(?<![a-z}}_^]){_GROUP}"
)
_SMALL = {
    "_": dict(zip("0123456789ij+−=() ", [*"₀₁₂₃₄₅₆₇₈₉ᵢⱼ₊₋₌₍₎", ""], strict=True)),
    "^": dict(zip("0123456789d*", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵈ*", strict=True)),
}


def plain(tex: str) -> str:
    text = re.sub(r"\\([A-Za-z]+|.)", _macro, tex.replace("-", "−"))
    text = re.sub(r"([_^])([^{])", r"\1{\2}", text)
    # Braces are resolved from the inside out.
    while (shorter := re.sub(_INNERMOST, _construct, text)) != text:
        text = shorter
    text = re.sub(r"‖ (.*?) ‖", r"‖\1‖", " ".join(text.split()))
    return re.sub(r"(?<=[(｛]) | (?=[)｝])", "", text).translate(str.maketrans("｛｝", "{}"))


def _macro(found: re.Match[str]) -> str:
    return _SYMBOLS.get(found[1], found[1])


def _construct(found: re.Match[str]) -> str:
    top, bottom, inner, bare = found.group(2, 3, 5, 6)
    match found["two"] or found["one"]:
        case "frac":
            return "½" if (top, bottom) == ("1", "2") else f"{_grouped(top)}/{_grouped(bottom)}"
        case "binom":
            return f"({top} choose {bottom})"
        case "bar":
            return f"{inner}\N{COMBINING MACRON}"
        case "sqrt":
            return f"√{_grouped(inner)}"
        case "_" | "^" as level:
            return _script(level, inner)
    return bare


def _script(level: str, text: str) -> str:
    """A subscript or superscript, in small characters if Unicode has them all."""
    small = _SMALL[level]
    return "".join(small[c] for c in text) if set(text) <= small.keys() else level + _grouped(text)


def _grouped(part: str) -> str:
    """Add brackets, unless it is one number, one name, one norm or in brackets already."""
    return part if re.fullmatch(r"\d+|[^\W\d]+|‖[^‖]*‖|\([^()]*\)", part) else f"({part})"
