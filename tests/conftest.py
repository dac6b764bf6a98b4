import fcntl
import os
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
    "both-light",
    "audio-light",
)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """One whole run of a condition of each kind, in folders with awkward names. Leave it as it is."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    folder = shared / "it's ünï {x} $HOME"
    corpus, out, printed = folder / "a corpus", folder / "the results", folder / "printed.txt"
    with (shared / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            printed.write_text(run(write_config(copy_demo(corpus, 25), out, CONDITIONS)))
    config = out.with_name(f"{out.name}.yaml")
    return SimpleNamespace(
        corpus=corpus, out=out, config=config, conditions=CONDITIONS, printed=printed.read_text()
    )
