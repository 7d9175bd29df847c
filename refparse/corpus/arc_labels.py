"""Labels an arc from the phrase it was made in, after Nivre (2006), as recalled.

One list serves both treebanks: IP, CP and the function tag OBJ occur only in the Chinese one.
"""

from typing import NamedTuple

ROOT_LABEL = "ROOT"
_ADVERBIAL = frozenset({"ADV", "VOC", "BNF", "DIR", "EXT", "LOC", "MNR", "PRP", "TMP"})
_FUNCTION_LABELS = {"SBJ": "SUB", "PRD": "PRD", "OBJ": "OBJ"}
_MODIFIER_LABELS = {
    "VMOD": ("VP", "S", "SQ", "SINV", "SBAR", "IP", "CP"),
    "NMOD": ("NP", "NAC", "NX", "WHNP"),
    "AMOD": ("ADJP", "ADVP", "QP", "WHADJP", "WHADVP"),
    "PMOD": ("PP", "WHPP"),
}


class Constituent(NamedTuple):
    category: str
    functions: frozenset[str]
    is_tag: bool
    head_word: int


def arc_label(mother: str, head: Constituent, dependent: Constituent, punctuation: frozenset[str]) -> str:
    if dependent.is_tag and dependent.category in punctuation:
        return "P"
    for function, label in _FUNCTION_LABELS.items():
        if function in dependent.functions:
            return label
    if mother == "VP" and head.is_tag:
        if dependent.category == "NP" and not dependent.functions & _ADVERBIAL:
            return "OBJ"
        if dependent.category == "VP":
            return "VC"
    if (mother, dependent.category) in (("SBAR", "S"), ("CP", "IP")):
        return "SBAR"
    return next((label for label, mothers in _MODIFIER_LABELS.items() if mother in mothers), "DEP")
