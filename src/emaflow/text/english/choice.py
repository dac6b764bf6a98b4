"""Which of a word's pronunciations is meant."""

# ruff: noqa: SIM905

from emaflow.text.english.dictionary import Arpabet, look_up

# Where the dictionary's first is not the usual one, or not the one in Festival's labels.
_USUAL = {
    "and": "AE1 N D", "to": "T AH0", "into": "IH0 N T UW1", "lead": "L IY1 D", "read": "R IY1 D",
    "wind": "W IH1 N D", "wound": "W UW1 N D", "live": "L IH1 V", "lives": "L AY1 V Z",
    "before": "B IY0 F AO1 R", "bought": "B AO1 T", "here": "HH IH1 R", "her": "HH ER1", "were": "W ER1",
}  # fmt: skip
_AS_VERB = {
    "close": "K L OW1 Z", "use": "Y UW1 Z", "uses": "Y UW1 Z IH0 Z", "abuse": "AH0 B Y UW1 Z",
    "excuse": "IH0 K S K Y UW1 Z", "house": "HH AW1 Z", "wind": "W AY1 N D", "lives": "L IH1 V Z",
    "dove": "D OW1 V", "tear": "T EH1 R",
}  # fmt: skip
_AS_NOUN = {"live": "L AY1 V", "use": "Y UW1 S", "excuse": "IH0 K S K Y UW1 S", "tears": "T IH1 R Z"}
_BEFORE_VERB = frozenset(
    "to will would can could shall should may might must do did don't didn't won't can't not never please "
    "i you we they he she who".split()
)
_BEFORE_NOUN = frozenset("the a an this my your his her its our their no every each another of in".split())
_BEFORE_PARTICIPLE = frozenset(
    "have has had was were been is are be he she i've we've you've they've".split()
)


def choose(word: str, previous: str) -> Arpabet | None:
    """The dictionary's pronunciation that fits after the word `previous`, which is "" to open a phrase."""
    variants = look_up(word)
    if not variants:
        return None
    is_verb, is_noun = not previous or previous in _BEFORE_VERB, previous in _BEFORE_NOUN
    if word == "read" and previous in _BEFORE_PARTICIPLE:
        return ("R", "EH1", "D")
    if listed := (is_verb and _AS_VERB.get(word)) or (is_noun and _AS_NOUN.get(word)) or _USUAL.get(word):
        return tuple(listed.split())
    # Of record, object and their like, the noun is stressed first and the verb later.
    by_stress = {_stresses(phones).find("1"): phones for phones in reversed(variants)}
    if 0 in by_stress and 1 in by_stress and previous and (is_noun or is_verb):
        return by_stress[int(is_verb)]
    return variants[0]


def _stresses(phones: Arpabet) -> str:
    return "".join(phone[-1] for phone in phones if phone[-1].isdigit())
