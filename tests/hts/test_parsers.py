"""The readers, on files and traces that the real binaries wrote: whole, cut short and missing."""

import shutil
from dataclasses import is_dataclass

import numpy as np
import pytest
from hts.recorded import RAW, SMALL_CALLS, small_call

from emaflow.core.errors import EngineError
from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.engines.hts.engine import HtsEngine
from emaflow.hmm.engines.hts.workspace import Job

RESULT_FILES = [
    (name, str(path.relative_to(RAW / name)))
    for name in SMALL_CALLS
    for path in sorted((RAW / name).rglob("*"))
    if path.is_file() and path.name != "trace"
]


@pytest.fixture
def replay(monkeypatch, idle_binaries):
    def call(name, damage=lambda folder: None):
        def run(job, tool, arguments):
            shutil.copytree(RAW / name, job.folder, dirs_exist_ok=True)
            damage(job.folder)
            return (job.folder / "trace").read_text()

        monkeypatch.setattr(Job, "run", run)
        return small_call(HtsEngine(idle_binaries), name)

    return call


def assert_close(actual, expected):
    if is_dataclass(expected):
        assert_close(vars(actual), vars(expected))
    elif isinstance(expected, dict):
        assert_close([actual[key] for key in expected], list(expected.values()))
    elif isinstance(expected, list | tuple):
        for pair in zip(actual, expected, strict=True):
            assert_close(*pair)
    elif isinstance(expected, np.ndarray | float):
        np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-3)
    else:
        assert actual == expected


@pytest.mark.parametrize("name", SMALL_CALLS)
def test_raw_output_reads_as_the_builtin_engines_result(replay, name):
    assert_close(replay(name), small_call(BuiltinEngine(), name))


def test_an_utterance_without_a_path_is_reported(replay):
    assert replay("tied").skipped == ("too short",)
    assert [path is None for path in replay("decode")] == [True, False]


@pytest.mark.parametrize("share", [0, 0.3, 0.7])
@pytest.mark.parametrize(("name", "file"), RESULT_FILES)
def test_a_result_cut_short_is_an_error(replay, name, file, share):
    def cut(folder):
        data = (folder / file).read_bytes()
        (folder / file).write_bytes(data[: int(share * len(data))])

    with pytest.raises(EngineError, match=r"^H\w+ "):
        replay(name, cut)


@pytest.mark.parametrize(
    ("name", "words"),
    [("tied", "WARNING [-7324]"), ("decode", "No tokens survived"), ("initialise", "using 1 examples")],
)
def test_an_utterance_lost_for_no_stated_reason_is_an_error(replay, name, words):
    def drop(folder):
        (folder / "trace").write_text((folder / "trace").read_text().replace(words, ""))

    with pytest.raises(EngineError):
        replay(name, drop)
