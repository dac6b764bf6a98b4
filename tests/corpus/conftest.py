import shutil
from dataclasses import replace

import pytest
import soundfile

from emaflow.core.conditions import Split
from emaflow.core.resources import DEMO_CORPUS
from emaflow.corpus.check import all_findings
from emaflow.corpus.settings import CorpusSettings, corpus_settings
from emaflow.corpus.splits import make_folds
from emaflow.corpus.survey import survey
from emaflow.corpus.tracks import load_track
from emaflow.formats.tracks import write_track
from emaflow.text.frontend import FrontEnd


class Folder:
    """Twelve recordings of the demo corpus, to be damaged. The tenth is the test set."""

    def __init__(self, root):
        self.root = root
        for folder in ("audio", "ema", "labels"):
            (root / folder).mkdir(parents=True)
            for path in sorted((DEMO_CORPUS / folder).iterdir())[:12]:
                shutil.copy(path, root / folder)
        shutil.copy(DEMO_CORPUS / "prompts.tsv", root)
        (root / "test.txt").write_text("sim_0010\n")

    def path(self, folder, number):
        return next((self.root / folder).glob(f"sim_{number:04}.*"))

    def edit_track(self, number, edit):
        """`edit` changes the positions in place, or returns the frames to keep."""
        track = load_track(self.path("ema", number), CorpusSettings())
        kept = edit(track.positions)
        if kept is not None:
            track = replace(track, times=track.times[kept], positions=track.positions[kept])
        write_track(self.path("ema", number), track)

    def edit_audio(self, number, edit, rate=16000):
        soundfile.write(self.path("audio", number), edit(soundfile.read(self.path("audio", number))[0]), rate)

    def edit_labels(self, number, edit):
        rows = [line.split() for line in self.path("labels", number).read_text().splitlines()]
        rows = edit([[int(start), int(end), name] for start, end, name in rows])
        self.path("labels", number).write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))

    def check(self, **settings):
        """The findings by (id, kind, severity), without those of any small corpus."""
        self.corpus = survey(corpus_settings({"root": self.root, **settings}), FrontEnd())
        [self.fold] = make_folds(self.corpus, Split())
        self.findings = all_findings(self.corpus, [self.fold])
        usual = ("small", "rare-phone", "unseen-phone")
        return {(f.id, f.kind, f.severity): f for f in self.findings if f.kind not in usual}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "my corpus [é]")


@pytest.fixture(scope="session")
def demo():
    return survey(corpus_settings({"root": DEMO_CORPUS}), FrontEnd())
