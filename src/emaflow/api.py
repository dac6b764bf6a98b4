"""Reading a corpus, training on it and scoring against it, from Python. docs/python.md has examples."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas

from emaflow.config.documents import complete, merged
from emaflow.config.paths import with_absolute_paths
from emaflow.config.settings import load_settings, split_of
from emaflow.core.digests import FileDigests
from emaflow.core.errors import ConfigError
from emaflow.core.parallel import available_cores, one_blas_thread
from emaflow.corpus.check import COLUMNS, require_trainable
from emaflow.corpus.settings import corpus_settings
from emaflow.corpus.survey import survey
from emaflow.evaluate.breakdowns import problem_rows
from emaflow.evaluate.tables import summary_rows
from emaflow.experiment.analyses import Analyses
from emaflow.experiment.checking import check_corpus
from emaflow.experiment.context import Context
from emaflow.experiment.scoring import Predictions, score_predictions
from emaflow.experiment.steps import Experiment
from emaflow.system.predictor import Predictor
from emaflow.text.frontend import load_front_end

File = str | PathLike[str]


class LoadedCorpus:
    """A corpus, as `emaflow.read_corpus` returns it. Models that train on it share its acoustic features."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = with_absolute_paths(complete(config))
        self._front_end = load_front_end(self.config["text"])
        with one_blas_thread():
            self.records = survey(corpus_settings(self.config["corpus"]), self._front_end)
        self._analyses = TemporaryDirectory(prefix="emaflow-")

    @cached_property
    def findings(self) -> pandas.DataFrame:
        """What `emaflow check` lists."""
        with one_blas_thread():
            found = check_corpus(self.records, split_of(self.config), self._front_end, available_cores())
        return pandas.DataFrame(map(vars, found), columns=list(COLUMNS))

    @property
    def recordings(self) -> pandas.DataFrame:
        columns = ("id", "speaker", "session", "sentence", "duration_s", "text", "audio", "ema", "labels")
        rows = (
            {key: getattr(r, key) for key in columns} | r.groups for r in self.records.recordings.values()
        )
        return pandas.DataFrame(rows)

    def context(self, threads: int) -> Context:
        require_trainable(self.records.findings)
        return Context(
            lambda: self.records, self.config["text"], Analyses(Path(self._analyses.name)), threads
        )

    def __repr__(self) -> str:
        return f"<emaflow corpus {self.records.name!r}: {len(self.records.recordings)} recordings>"


def read_corpus(root: File, *, text: Mapping[str, Any] | None = None, **corpus_keys: Any) -> LoadedCorpus:
    """Read and check a corpus.

    Args:
        text: The config's `text` section, such as `{"lexicon": "words.dict"}`.
        corpus_keys: The keys of its `corpus` section, such as `preset="mocha"`.
    """
    return LoadedCorpus(_plain({"corpus": corpus_keys | {"root": root}, "text": text}))


def train(
    corpus: LoadedCorpus,
    condition: str | Mapping[str, Any],
    *,
    fold: int | None = None,
    cores: int | None = None,
    **config_keys: Any,
) -> Predictor:
    """Train one condition on the training side of its split, as a run does.

    Args:
        condition: A name such as "both-quin", or settings such as `{"like": "both-quin", "rounds": 5}`.
        fold: Which, counted from 1, if the split has several.
        cores: All by default. They change no result.
        config_keys: Other keys of a config, such as `split="none"` or `engine="hts"`.
    """
    entry = {} if isinstance(condition, str) else dict(condition)
    name = condition if isinstance(condition, str) else entry.pop("name", "custom")
    given = {"corpus": _loaded(corpus).config["corpus"], "text": corpus.config["text"], "run": [name]}
    own = {"conditions": {name: entry}} if entry else {}
    settings = load_settings(merged(_plain(config_keys), _plain(given | own)))
    trials = settings.planner(1, FileDigests().of_place).trials(settings.conditions[0])
    if not 1 <= (fold or (len(trials) == 1)) <= len(trials):
        raise ConfigError(f"The split has {len(trials)} folds. Give fold=1 to fold={len(trials)}.")
    if (model := trials[(fold or 1) - 1].model) is None:
        raise ConfigError(f"{name} is a folder of predictions, which cannot be trained. Use emaflow.score.")
    with one_blas_thread():
        return Predictor(Experiment(corpus.context(cores or available_cores())).result(model).model, name)


def score(corpus: LoadedCorpus, predictions: Predictions, *, split: Any = None) -> pandas.DataFrame:
    """Score predictions for the test set, as a row of summary.tsv. `attrs["problems"]` names what they lack.

    Args:
        predictions: A folder of ID.csv files, or by id a DataFrame like those that `predict` returns.
        split: As in a config, such as "closed" for every recording.
    """
    chosen = split_of(complete(merged(_loaded(corpus).config, _plain({"split": split}))))
    with one_blas_thread():
        scores = score_predictions(corpus.records, chosen, [predictions])
    table = pandas.DataFrame(summary_rows(scores))
    table.attrs["problems"] = list(problem_rows(scores[0]))
    return table


def _loaded(corpus: object) -> LoadedCorpus:
    if not isinstance(corpus, LoadedCorpus):
        raise ConfigError(f"{corpus!r} is not a corpus. Read it first, with emaflow.read_corpus.")
    return corpus


def _plain(value: Any) -> Any:
    """As a YAML file would give it."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, PathLike) else value
