from types import SimpleNamespace

import pytest
from corpora import copy_demo, run, write_config

CONDITIONS = (
    "text-full",
    "text-mono-natural",
    "both-quin-reg",
    "audio-quin",
    "audio-l-ctx-r",
    "labels-ctx-r",
    "text-best",
    "both-best",
    "audio-best",
)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """One whole run of a condition of each kind, in folders with awkward names. Leave it as it is."""
    folder = tmp_path_factory.mktemp("finished") / "it's ünï {x} $HOME"
    corpus, out = copy_demo(folder / "a corpus", 25), folder / "the results"
    config = write_config(corpus, out, CONDITIONS)
    return SimpleNamespace(corpus=corpus, out=out, config=config, conditions=CONDITIONS, printed=run(config))
