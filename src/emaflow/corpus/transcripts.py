"""A recording's phones and text: from its label file, a master label file, or its prompt."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from emaflow.core.errors import InputError
from emaflow.core.transcript import ABSENT, Transcript
from emaflow.corpus.discovery import Listing, label_kind
from emaflow.corpus.findings import Findings
from emaflow.corpus.pairing import id_part
from emaflow.corpus.settings import CorpusSettings
from emaflow.formats import label_lines, matlab
from emaflow.formats.audio import Audio
from emaflow.formats.lists import read_prompts
from emaflow.formats.reading import FileError
from emaflow.text import labels
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.frontend import FrontEnd


class Transcripts:
    """Labels are used if the corpus has any, and else prompts: one model never sees a mixture of the two.

    Attributes:
        files: The label files of each id.
    """

    def __init__(
        self, findings: Findings, listing: Listing, settings: CorpusSettings, front_end: FrontEnd
    ) -> None:
        self._settings, self._front_end, self._prompt_file = settings, front_end, listing.prompts
        self.kind = label_kind(settings)
        self.files: dict[str, list[Path]] = {}
        self._entries: dict[str, label_lines.Lines] = {}
        self._prompts: dict[str, str] = {}
        for name, paths in listing.labels.items():
            if paths[0].suffix.lower() == ".mlf":
                self._add_master_file(findings, paths[0])
            else:
                self.files.setdefault(name, []).extend(paths)
        if listing.prompts:
            try:
                self._prompts = read_prompts(listing.prompts)
            except FileError as error:
                findings.add_error("error" if self.kind == "prompts" else "note", "unreadable", error)

    def source(self, name: str) -> Path | None:
        return self.files[name][0] if name in self.files else self._prompt_file

    def text(self, name: str) -> str | None:
        sentence = id_part(name, "sentence", self._settings) or name
        text = self._prompts.get(name) or self._prompts.get(sentence)
        if text is None and name in self.files and self.files[name][0].suffix.lower() == ".mat":
            with suppress(FileError):  # reported when the phones are read
                text = matlab.read_sentence(self.files[name][0])
        return text or None

    def read(self, findings: Findings, audio: Audio | None) -> Transcript | None:
        if self.kind == "prompts":
            return self._from_prompt(findings)
        if findings.id not in self.files:
            return None
        try:
            transcript = self._from_labels(findings.id, audio)
        except labels.LabelTimesError as error:
            findings.add_error("exclusion", "label-times", error)
            transcript = error.untimed
        except FileError as error:
            findings.add_error("exclusion", "unreadable", error)
            return None
        return self._of_the_corpus_kind(findings, transcript)

    def _add_master_file(self, findings: Findings, path: Path) -> None:
        try:
            for name, lines in label_lines.read_mlf(path).items():
                self.files.setdefault(name, []).append(path)
                self._entries.setdefault(name, lines)
        except FileError as error:
            findings.add_error("error", "unreadable", error)

    def _from_labels(self, name: str, audio: Audio | None) -> Transcript:
        path = self.files[name][0]
        duration_s, rate_hz = (audio.duration_s, audio.rate_hz) if audio else (None, None)
        if path.suffix.lower() == ".mlf":
            segments = label_lines.read_segments(path, self._entries[name], duration_s, rate_hz)
        else:
            segments = labels.read_segments(
                path, duration_s=duration_s, rate_hz=rate_hz, tier=self._settings.tier
            )
        if not self._settings.label_times:
            segments = labels.untimed(segments)
        return labels.to_transcript(path, segments, self._settings.silences)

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

    def _from_prompt(self, findings: Findings) -> Transcript | None:
        assert self._prompt_file is not None
        text = self.text(findings.id)
        if text is None:
            cause = f"{self._prompt_file.name} has no text for it"
            remedy = "Add a line with its id, a tab and its text."
            findings.add("exclusion", "unpaired", cause, remedy, self._prompt_file)
            return None
        try:
            sentence = self._front_end.read(text)
        except InputError as error:
            remedy = "Correct the prompt, or give the corpus labels."
            findings.add("exclusion", "unreadable", f"its prompt: {error}", remedy, self._prompt_file)
            return None
        if sentence.guessed:
            guesses = "; ".join(f"{word} = {' '.join(phones)}" for word, phones in sentence.guessed.items())
            remedy = "If a guess is wrong, add the word to a lexicon of your own (docs/text.md)."
            findings.add(
                "note",
                "unknown-word",
                f"not in the lexicon, so guessed: {guesses}",
                remedy,
                self._prompt_file,
            )
        return sentence.transcript()
