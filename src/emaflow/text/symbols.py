"""What a label is by its spelling alone: a silence, a phone, or a word."""

import re
import unicodedata
from collections.abc import Sequence

from emaflow.core.transcript import SILENCES

SILENCE = "sil"
UNALIGNED = frozenset({"spn", "<unk>", "<spn>", "<spoken_noise>", "<usb>"})
_SILENCES = frozenset(
    {*map(str.lower, SILENCES), "", "silence", "pause", "ssil", "brth", "<s>", "</s>", "<p>", "<p:>", "<eps>"}
    | {"<sil>", "[sil]", "{sil}", "(sil)", "{sl}", "!sil", "<sp>", "<pau>", "<silence>", "[silence]", "#h"}
    | {
        "!null",
        "!enter",
        "!exit",
        "sent-start",
        "sent-end",
        "!sent_start",
        "!sent_end",
        "sil_b",
        "sil_e",
        "sil_s",
    }
)
_NOISES = frozenset({"noise", "laugh", "cough", "garbage", "click", "schwa", "van", "ve"})  # and two finals
# No phone set spells a phone as a consonant and then a vowel, or with five letters.
_SYLLABLE = re.compile(r"[a-z'-]*[b-df-hj-np-tv-z][aeiou][a-z'-]*|[a-z']{5,}|[b-df-hj-np-tv-z]h?y")
# A run of the scripts from Greek to Khmer, or one character of those of East Asia.
_OTHER_SCRIPT = re.compile(r"[\u0370-\u17ff]{3}|[\u3040-\u9fff\uac00-\ud7af]")
_SHORT_WORDS = frozenset({"am", "and", "are", "is", "it", "of", "off", "up", "us", "you", "out", "all"})
_PALATALS = frozenset({"by", "dy", "fy", "gy", "hy", "ky", "my", "ny", "py", "ry", "ty", "vy"})


def is_silence(name: str) -> bool:
    return name.lower() in _SILENCES


def usual_spelling(name: str) -> str:
    """Of the many spellings of silence, the rest of emaflow knows those in `SILENCES`."""
    return SILENCE if name not in SILENCES and is_silence(name) else name


def is_word(name: str) -> bool:
    if "+" in name:  # a phone in its context
        return False
    if _OTHER_SCRIPT.search(name):
        return True
    letters = "".join(c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c))
    letters = letters.strip('"“”‘’()«»¿¡.,;!?').replace("’", "'")
    if not (letters.islower() or letters.isupper() or letters.capitalize() == letters):
        return False  # SAMPA, such as tS
    letters = letters.lower().rstrip("012345")
    if letters in _NOISES or letters in _PALATALS or is_silence(letters):
        return False
    return letters in _SHORT_WORDS or bool(_SYLLABLE.fullmatch(letters))


def are_words(names: Sequence[str], *, is_running: bool) -> bool:
    """Whether labels are words. Those in a column need more to show it: syllables may be a corpus's units."""
    words = [name for name in names if is_word(name)]
    if is_running:
        return 3 * len(words) >= len(names) > 0
    return 2 * sum(len(word) > 2 and not word[-1].isdigit() for word in words) >= len(names) > 0
