"""From text to a `Sentence` in the corpus's phones."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from emaflow.core.errors import ConfigError, InputError, suggest
from emaflow.core.transcript import SILENCES
from emaflow.text.english.choice import choose
from emaflow.text.english.dictionary import CONSONANTS, VOWELS, is_arpabet, syllabify
from emaflow.text.english.foreign import why_foreign
from emaflow.text.english.guess import guess, with_clitic
from emaflow.text.english.normalise import normalise
from emaflow.text.festival import ask_festival
from emaflow.text.lexicon import bare_phones, find_vowels, read_lexicon, syllabify_entry
from emaflow.text.phonesets import phone_set_for
from emaflow.text.prosody import intone
from emaflow.text.sentence import Sentence
from emaflow.text.tokens import known_parts, split_text, with_mark
from emaflow.text.words import Pronunciation, Token, Word, plain

MAX_CHARACTERS = 10_000
MAX_LETTERS = 50
ENGLISH_PHONES = frozenset(phone.lower() for phone in VOWELS | CONSONANTS)
FOREIGN_REMEDY = (
    "For another language, train with text.language: other and a text.lexicon, or give phones as labels. "
    "For English nonsense words, put them in text.lexicon."
)


@dataclass(frozen=True)
class FrontEnd:
    """All that reading text needs from the config, so that a model carries it.

    Attributes:
        program: "builtin" or "festival".
        language: "english", or "other" to read by the lexicon alone.
        lexicon: Each word's symbols, parted by spaces.
        vowels: Which of the lexicon's symbols are vowels.
        phone_map: The corpus's phones for each of the front end's.
    """

    program: str = "builtin"
    language: str = "english"
    lexicon: dict[str, str] = field(default_factory=dict)
    vowels: tuple[str, ...] = ()
    phone_map: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def own_phones(self) -> set[str]:
        """The phones that the user wrote, in the map or the lexicon."""
        entries = (entry for word, entry in self.lexicon.items() if self._is_in_own_phones(word))
        return set().union(*self.phone_map.values(), *map(bare_phones, entries))

    def foreign(self, texts: Iterable[str]) -> str | None:
        """A cause for a finding, if prompts that would be read as English are plainly not."""
        why = why_foreign(texts, self.lexicon) if self.language == "english" else None
        return why and f"the prompts are not English: {why}"

    def read(self, text: str, *, force: bool = False) -> Sentence:
        """`force` reads a text as English even if it is plainly not."""
        tokens = self._tokens(text)
        if self.language == "english" and not force and (why := why_foreign([text], self.lexicon)):
            raise InputError(f"The text {text[:40]!r} is not English: {why}. {FOREIGN_REMEDY}")
        guessed: set[str] = set()
        previous = ["", *("" if token.mark else token.text for token in tokens[:-1])]
        pronunciations = [
            self._pronounce(token.text, before, guessed)
            for token, before in zip(tokens, previous, strict=True)
        ]
        words = list(intone(tokens, pronunciations, english=self.language == "english"))
        if self.program == "festival":
            words = [
                ours if token.text in self.lexicon or token.text.endswith(".") else theirs
                for token, ours, theirs in zip(tokens, words, ask_festival(tokens), strict=True)
            ]
        words = [self._mapped(token.text, word) for token, word in zip(tokens, words, strict=True)]
        guesses = {t.text: word.phones for t, word in zip(tokens, words, strict=True) if t.text in guessed}
        return Sentence(tuple(words), guesses)

    def _tokens(self, text: str) -> list[Token]:
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Split it."
            )
        if self.language == "english":
            tokens = normalise(plain(text), self.lexicon)
        else:
            written = split_text(plain(text).lower())
            tokens = [part for t in written for part in with_mark(known_parts(t.text, self.lexicon), t.mark)]
        if not tokens:
            raise InputError(f"The text {text[:40]!r} has no word to speak. Give at least one.")
        unknown = dict.fromkeys(token.text for token in tokens if not self._can_say(token.text))
        if unknown:
            raise InputError(
                f"No pronunciation for {', '.join(repr(word[:MAX_LETTERS]) for word in list(unknown)[:10])}. "
                "Respell or remove each, or train with it in the file that text.lexicon names."
            )
        return tokens

    def _can_say(self, word: str) -> bool:
        is_english = self.language == "english" and re.fullmatch(
            rf"[a-z][a-z']{{,{MAX_LETTERS - 1}}}|[a-z]\.", word
        )
        return bool(is_english) or word in self.lexicon

    def _pronounce(self, word: str, previous: str, guessed: set[str]) -> Pronunciation:
        if self._is_in_own_phones(word):
            return syllabify_entry(self.lexicon[word], self.vowels)
        phones = tuple(bare_phones(self.lexicon.get(word, ""))) or choose(word, previous) or with_clitic(word)
        if not phones:
            guessed.add(word)
        return syllabify(phones or guess(word))

    def _is_in_own_phones(self, word: str) -> bool:
        """Whether the lexicon has the word in other symbols than CMUdict's."""
        entry = self.lexicon.get(word)
        return entry is not None and not (self.language == "english" and is_arpabet(bare_phones(entry)))

    def _mapped(self, text: str, word: Word) -> Word:
        if not self.phone_map or (self.language == "english" and self._is_in_own_phones(text)):
            return word
        mapped = (
            replace(
                syllable,
                phones=tuple(new for old in syllable.phones for new in self.phone_map.get(old, (old,))),
            )
            for syllable in word.syllables
        )
        syllables = tuple(syllable for syllable in mapped if syllable.phones)
        if not syllables:
            raise InputError(f"text.phone_map drops every phone of {text!r}. Add the word to text.lexicon.")
        return replace(word, syllables=syllables)


def load_front_end(section: Mapping[str, Any]) -> FrontEnd:
    """The front end that the config's `text` section describes."""
    program, language = section.get("front_end", "builtin"), section.get("language", "english")
    lexicon = read_lexicon(Path(section["lexicon"]).expanduser()) if section.get("lexicon") else {}
    if language != "english" and (program == "festival" or not lexicon):
        raise ConfigError(
            "text.language: other reads by the lexicon alone. Set text.lexicon, and no front_end."
        )
    phones = {phone for entry in lexicon.values() for phone in bare_phones(entry)}
    vowels = find_vowels(phones, phone_set_for(phones, section.get("phone_set", "auto")))
    phone_map = _phone_map(
        section.get("phone_map") or {}, ENGLISH_PHONES if language == "english" else phones
    )
    return FrontEnd(program, language, lexicon, vowels, phone_map)


def _phone_map(given: Mapping[str, str], sources: frozenset[str] | set[str]) -> dict[str, tuple[str, ...]]:
    phone_map = {}
    for key, targets in given.items():
        source = key if key in sources else key.lower()
        if source not in sources:
            raise ConfigError(
                f"text.phone_map: the front end has no phone {key!r}. {suggest(source, sources)}"
            )
        if SILENCES.intersection(targets.split()):
            raise ConfigError(f'text.phone_map: {key!r} is mapped to a silence. To drop it, map it to "".')
        phone_map[source] = tuple(targets.split())
    return phone_map
