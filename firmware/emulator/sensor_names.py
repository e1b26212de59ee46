"""Which sensor a pin or a channel is named for."""

import re

# In the languages that public gloves are written in.
_ROLES = {
    "flex_thumb": r"thumb|pulgar|polegar|daumen|pouce|pollice|jempol",
    "flex_index": r"ind[ei][xc]|point|forefinger|zeige|telunjuk",
    "flex_middle": r"mid|medio|mittel|majeur|corazon|tengah",
    "flex_ring": r"(?<!st)ring|an+[ue]la|manis",
    "flex_little": r"little|pink|small|me[nñ]i[qn]|minimo|mindinho|klein|auric|kelingking|mignolo",
    "": r"batt?(?![a-z])|batter|vbat|joy|stick|vr[xy]|temp(?![a-z])|lm35|ldr|pulse|heart",
    **{
        f"accel_{axis}": rf"(acc\w*|adxl\d*|pin|axis)_?{axis}(?![a-z])|"
        rf"(?<![a-z]){axis}_?(pin|ax|out|acc|val|adc|raw|in|read|\b)"
        for axis in "xyz"
    },
}


def sensor_named(name: str) -> str | None:
    """The sensor that a name stands for. Empty means one that is none of the hand's."""
    return next((role for role, words in _ROLES.items() if re.search(words, name.lower())), None)
