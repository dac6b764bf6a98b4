"""Letter-to-sound by analogy: each letter sounds as it does in the dictionary words most alike around it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from emaflow.text.english.dictionary import CONSONANTS, VOWELS, Arpabet, entries, parse_entry

# What each letter can stand for, the likeliest first; any letter can also be silent.
_SOUNDS = {
    "a": "AE AH AA EY AO EH IH ER AW AY OW IY", "b": "B", "c": "K S CH SH", "d": "D T JH",
    "e": "EH IY AH IH ER EY UW Y+UW AA OY AY OW", "f": "F V", "g": "G JH ZH F K", "h": "HH",
    "i": "IH IY AY AH ER Y AE AY+AH", "j": "JH Y HH ZH", "k": "K", "l": "L AH+L", "m": "M AH+M M+AH",
    "n": "N NG N+Y AH+N", "o": "OW AA AH AO ER UW AW UH OY IH W W+AH", "p": "P F", "q": "K", "r": "R ER",
    "s": "S Z SH ZH", "t": "T TH SH CH DH D", "u": "AH UW Y+UW UH ER W Y+AH Y+UH Y+ER IH AH+W", "v": "V",
    "w": "W V F", "x": "K+S G+Z Z K+SH", "y": "IY IH AY Y AH ER", "z": "Z S ZH T+S",
}  # fmt: skip
_OPTIONS = {
    letter: [tuple(sound.split("+")) for sound in sounds.split()] for letter, sounds in _SOUNDS.items()
}
_LONGEST_STRETCH = 9
_EXAMPLES = 12
_WEIGHT_PER_LETTER = 4.0


def by_analogy(word: str) -> Arpabet:
    """A pronunciation for a word of the letters a to z."""
    padded = f"\n{word} "  # as a headword stands in the file
    votes: list[defaultdict[Arpabet, float]] = [defaultdict(float) for _ in padded]
    for start in range(len(padded) - 1):
        for end in range(max(start + 1, 2), min(start + _LONGEST_STRETCH, len(padded)) + 1):
            examples = list(_examples(padded[start:end]))
            if not examples:
                break
            weight = _WEIGHT_PER_LETTER ** (end - start) / (len(examples) + 1)
            for sounds in examples:
                for offset, sound in enumerate(sounds):
                    # A letter at the edge of the stretch has lost a neighbour, so it says less.
                    inside = 0 < offset < len(sounds) - 1
                    votes[start + offset][sound] += weight if inside else weight / _WEIGHT_PER_LETTER**2
    return _tidy([phone for ballot in votes[1:-1] for phone in _winner(ballot)])


def _winner(ballot: dict[Arpabet, float]) -> Arpabet:
    """The phones with most votes, whatever their stress, then their most voted stress."""
    totals: defaultdict[Arpabet, float] = defaultdict(float)
    for sound, weight in ballot.items():
        totals[_bare(sound)] += weight
    best = max(totals, key=totals.__getitem__, default=())
    return max((sound for sound in ballot if _bare(sound) == best), key=ballot.__getitem__, default=())


def _tidy(phones: list[str]) -> Arpabet:
    """Letters vote apart, so both or neither of two may claim a consonant, or the stress."""
    kept = [
        phone
        for before, phone in zip(["", *phones], phones, strict=False)
        if not (phone in CONSONANTS and phone == before) and (before[:2], phone) != ("ER", "R")
    ]
    vowels = [index for index, phone in enumerate(kept) if phone[:2] in VOWELS]
    if vowels and all(kept[index].endswith("0") for index in vowels):
        first = next((index for index in vowels if kept[index] != "AH0"), vowels[0])
        kept[first] = kept[first][:2] + "1"
    return tuple(kept)


def _examples(stretch: str) -> Iterator[tuple[Arpabet, ...]]:
    """The sounds of a stretch of letters in some dictionary words, taken from all over the alphabet."""
    text, key = entries(), stretch.encode()
    found = text.find(key)
    stride = len(text) // _EXAMPLES if len(key) < 4 else 1
    count = 0
    while found >= 0 and count < _EXAMPLES:
        start = text.rfind(b"\n", 0, found + 1)
        sounds = _align(text[start + 1 : text.index(b"\n", found + 1)])[found - start :][: len(key)]
        if len(sounds) == len(key):
            count += 1
            yield sounds
        found = text.find(key, found + stride)


@lru_cache(maxsize=1 << 16)
def _align(line: bytes) -> tuple[Arpabet, ...]:
    """The phones of each letter of an entry, and none for its padding; () if they do not fit."""
    word, phones = parse_entry(line)
    bare = _bare(phones)

    @cache
    def fit(letter: int, phone: int) -> tuple[Arpabet, ...] | None:
        if letter == len(word):
            return ((),) if phone == len(phones) else None
        for option in [*_OPTIONS.get(word[letter], ()), ()]:
            end = phone + len(option)
            if bare[phone:end] == option and (rest := fit(letter + 1, end)):
                return (phones[phone:end], *rest)
        return None

    sounds = fit(0, 0)
    return ((), *sounds) if sounds else ()


def _bare(phones: Arpabet) -> Arpabet:
    return tuple(phone[:2] for phone in phones)
