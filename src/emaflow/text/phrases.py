"""The `LINGUISTIC_FIELDS` of phrases with pauses around them, counted as Festival's HTS labels count them."""

from collections.abc import Iterator, Sequence

from emaflow.core.transcript import ABSENT
from emaflow.text.contexts import PARTS_OF_SPEECH, TONES
from emaflow.text.prosody import accents
from emaflow.text.words import Word

Row = tuple[int, ...]


def phrase_contexts(phrases: Sequence[Sequence[Word]]) -> Iterator[Row]:
    """A row for the opening silence, then for each phrase's phones and the pause after them."""
    all_words = [word for phrase in phrases for word in phrase]
    by_phrase = [_summarise_syllables(phrase) for phrase in phrases]
    # Each level's summaries, between the zeros that stand for no neighbour.
    syllables = [(0, 0, 0), *(summary for summaries in by_phrase for summary in summaries), (0, 0, 0)]
    words = [
        (0, 0),
        *((PARTS_OF_SPEECH.index(w.part_of_speech), len(w.syllables)) for w in all_words),
        (0, 0),
    ]
    sizes = [(0, 0), *((sum(len(word.syllables) for word in p), len(p)) for p in phrases), (0, 0)]
    totals = (len(syllables) - 2, len(all_words), len(phrases))

    def pause_after(s: int, w: int, p: int) -> Row:
        return (
            *(ABSENT,) * 2, *syllables[s], *(ABSENT,) * 15, *syllables[s + 1],
            *words[w], *(ABSENT,) * 8, *words[w + 1],
            *sizes[p], ABSENT, ABSENT, 1, len(phrases), TONES.index("0"), *sizes[p + 1], *totals,
        )  # fmt: skip

    s = w = 0
    yield pause_after(0, 0, 0)
    for p, phrase in enumerate(phrases, 1):
        place = (p, len(phrases) - p + 1, TONES.index(phrase[-1].tone))
        of_phrase = (*sizes[p - 1], *sizes[p], *place, *sizes[p + 1], *totals)
        syllable_places = _syllable_places(by_phrase[p - 1])
        for word, word_place in zip(phrase, _word_places(phrase), strict=True):
            w += 1
            of_word = (*words[w - 1], *words[w], *word_place, *words[w + 1])
            for in_word, syllable in zip(_positions(len(word.syllables)), word.syllables, strict=True):
                s += 1
                of_syllable = (*syllables[s - 1], *syllables[s], *in_word, *next(syllable_places))
                for in_syllable in _positions(len(syllable.phones)):
                    yield (*in_syllable, *of_syllable, *syllables[s + 1], *of_word, *of_phrase)
        yield pause_after(s, w, p)


def _summarise_syllables(phrase: Sequence[Word]) -> list[Row]:
    syllables = (syllable for word in phrase for syllable in word.syllables)
    return [(s.stressed, accent, len(s.phones)) for s, accent in zip(syllables, accents(phrase), strict=True)]


def _syllable_places(summaries: list[Row]) -> Iterator[Row]:
    stressed, accented, _ = zip(*summaries, strict=True)
    places = zip(_positions(len(summaries)), _surroundings(stressed), _surroundings(accented), strict=True)
    for index, (position, stress, accent) in enumerate(places):
        # Festival counts from 1, and overlooks the phrase's first syllable.
        counts = (
            stress[0] + 1 - (index > 0 and stressed[0]),
            stress[1] + 1,
            accent[0] + 1 - (index > 0 and accented[0]),
            accent[1] + 1,
        )
        yield (*position, *counts, *stress[2:], *accent[2:])


def _word_places(phrase: Sequence[Word]) -> Iterator[Row]:
    content = _surroundings([word.part_of_speech == "content" for word in phrase])
    return ((*position, *around) for position, around in zip(_positions(len(phrase)), content, strict=True))


def _positions(count: int) -> Iterator[Row]:
    return zip(range(1, count + 1), range(count, 0, -1), strict=True)


def _surroundings(marked: Sequence[int]) -> Iterator[Row]:
    """For each item: the marked ones before and after it, then how far the nearest of each is (0: none)."""
    for (before, since), (after, until) in zip(_behind(marked), _behind(marked[::-1])[::-1], strict=True):
        yield before, after, since, until


def _behind(marked: Sequence[int]) -> list[Row]:
    found: list[Row] = []
    count = distance = 0
    for mark in marked:
        found.append((count, distance))
        count += mark
        distance = 1 if mark else distance and distance + 1
    return found
