"""A recording's phones and text: from its label file, a table of many recordings' labels, or its prompt."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from emaflow.core.errors import InputError
from emaflow.core.transcript import ABSENT, Transcript
from emaflow.corpus import reading
from emaflow.corpus.discovery import Listing, label_kind
from emaflow.corpus.findings import Findings, Severity
from emaflow.corpus.records import Recording
from emaflow.corpus.settings import CorpusSettings
from emaflow.formats import matlab
from emaflow.formats.audio import Audio
from emaflow.formats.prompts import read_prompts
from emaflow.formats.reading import FileError, Lines
from emaflow.formats.segments import Segment
from emaflow.text import labels
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.frontend import FOREIGN_REMEDY, FrontEnd

Entry = TypeVar("Entry")


@dataclass(frozen=True, eq=False)
class Labels:
    """A recording's labels.

    Attributes:
        sentences: The number, start and end of each sentence, if the labels number them.
    """

    transcript: Transcript | None = None
    sentences: tuple[tuple[str, float, float], ...] = ()


class Transcripts:
    """Labels are used if the corpus has any, and else prompts: one model never sees a mixture of the two.

    Attributes:
        files: The label files of each id.
    """

    def __init__(
        self, findings: Findings, listing: Listing, settings: CorpusSettings, front_end: FrontEnd
    ) -> None:
        self.front_end, self._listing = front_end, listing
        self.reading = reading.ReadSettings(
            settings.tier, settings.silences, settings.audio_channel, settings.label_times
        )
        self.kind = label_kind(settings, listing)
        masters = [(folder, path) for folder, paths in listing.label_tables.items() for path in paths]
        self._entries = self._looked_up(findings, "error", masters, labels.read_master)
        self.files = {name: [path] for name, (path, _) in self._entries.items()} | listing.labels
        severity: Severity = "error" if self.kind == "prompts" else "note"
        self._prompts = self._looked_up(findings, severity, list(listing.prompts.items()), read_prompts)
        self._is_foreign = False
        if self.kind == "prompts":
            self._prompts |= self._words_in_label_files()
            self.files = {}
            self._check_language(findings)
        elif masters and not self.files and not findings.has("unreadable"):
            remedy = "Start each entry with a recording's id, or with the sentence of corpus.id_pattern."
            findings.add(
                "error", "missing", f"{masters[0][1].name} names no recording", remedy, masters[0][1]
            )

    def source(self, name: str) -> Path | None:
        if name in self.files:
            return self.files[name][0]
        return self._prompts[name][0] if name in self._prompts else None

    def text(self, name: str) -> str | None:
        if name in self._prompts:
            return self._prompts[name][1]
        if name in self.files and self.files[name][0].suffix.lower() == ".mat":
            with suppress(FileError):  # reported when the phones are read
                return matlab.read_sentence(self.files[name][0]) or None
        return None

    def read(self, findings: Findings, audio: Audio | None) -> Labels:
        """Sentence numbers keep their times for cutting, even where the settings drop them."""
        if self.kind == "prompts" and findings.id not in self._prompts:
            remedy = "Add a line to the prompts with its id, a tab and its text."
            findings.add("exclusion", "unpaired", "it has no prompt", remedy, *self._listing.prompts.values())
        if findings.id not in self.files:
            return Labels()
        path, sentences = self.files[findings.id][0], Labels().sentences
        try:
            segments = self._segments(findings.id, audio)
            sentences = tuple(labels.sentence_spans(segments))
            settings = replace(self.reading, label_times=True) if sentences else self.reading
            transcript = reading.to_transcript(path, segments, settings)
        except labels.LabelTimesError as error:
            findings.add_error("exclusion", "label-times", error)
            transcript = error.untimed
        except FileError as error:
            findings.add_error("exclusion", "unreadable", error)
            return Labels()
        if cause := labels.unaligned_speech(transcript):
            findings.add("note", "unaligned", cause, labels.UNALIGNED_REMEDY, path)
        return Labels(self._of_the_corpus_kind(findings, transcript), sentences)

    def from_prompt(self, findings: Findings, recording: Recording) -> Transcript | None:
        assert recording.text and recording.labels
        if self._is_foreign:
            return None
        try:
            sentence = self.front_end.read(recording.text)
        except InputError as error:
            remedy = "Correct the prompt, or give the corpus labels."
            findings.add("exclusion", "unreadable", f"its prompt: {error}", remedy, recording.labels)
            return None
        if sentence.guessed:
            guesses = "; ".join(f"{word} = {' '.join(phones)}" for word, phones in sentence.guessed.items())
            remedy = "If a guess is wrong, add the word to a lexicon of your own (docs/text.md)."
            cause = f"not in the lexicon, so guessed: {guesses}"
            findings.add("note", "unknown-word", cause, remedy, recording.labels)
        return sentence.transcript()

    def _looked_up(
        self,
        findings: Findings,
        severity: Severity,
        tables: list[tuple[str, Path]],
        read: Callable[[Path], Mapping[str, Entry]],
    ) -> dict[str, tuple[Path, Entry]]:
        """Each recording's entry, by its name or else its sentence, in the nearest table that has one."""
        found = {}
        for folder, path in sorted(tables):
            try:
                entries = read(path)
            except FileError as error:
                findings.add_error(severity, "unreadable", error)
                continue
            # A spreadsheet saves 007 as 7.
            numbered = {key.lstrip("0"): key for key in entries if key.isdigit()}
            for name in self._listing.audio.keys() | self._listing.ema.keys():
                identity = self._listing.identities[name]
                keys = [*identity.aliases, identity.sentence]
                keys += [numbered.get(key.lstrip("0"), "") for key in keys if key.isdigit()]
                if identity.lies_in(folder) and (key := next(filter(entries.__contains__, keys), None)):
                    found[name] = path, entries[key]
        return found

    def _words_in_label_files(self) -> dict[str, tuple[Path, str]]:
        found = {}
        for name, paths in self.files.items():
            try:
                words = " ".join(segment.name for segment in self._segments(name, None))  # a single word
            except labels.WordsError as error:
                words = error.text
            except FileError:
                continue
            found[name] = paths[0], words
        return found

    def _check_language(self, findings: Findings) -> None:
        prompts = [self._prompts[name] for name in sorted(self._prompts)]
        if prompts and (cause := self.front_end.foreign([text for _, text in prompts])):
            findings.add("error", "language", cause, FOREIGN_REMEDY, prompts[0][0])
            self._is_foreign = True

    def _segments(self, name: str, audio: Audio | None) -> list[Segment]:
        if name in self._listing.labels:
            return reading.read_segments(self.files[name][0], self.reading, audio)
        entry: tuple[Path, Lines] = self._entries[name]
        return labels.segments_of(*entry, *((audio.duration_s, audio.rate_hz) if audio else (None, None)))

    def _of_the_corpus_kind(self, findings: Findings, transcript: Transcript) -> Transcript:
        if self.kind != "full":
            return replace(transcript, linguistic=None)
        if transcript.linguistic is not None:
            return transcript
        cause = "the labels lack the English full contexts that the rest of the corpus has"
        findings.add(
            "exclusion", "contexts", cause, "Make them as the others were made.", self.files[findings.id][0]
        )
        return replace(
            transcript, linguistic=np.full((len(transcript.phones), len(LINGUISTIC_FIELDS)), ABSENT)
        )
