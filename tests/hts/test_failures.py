"""Binaries that are missing, unpatched or failing."""

import logging
import tempfile
from pathlib import Path

import pytest
from hts.recorded import SMALL_CALLS, small_call

from emaflow.core.errors import EngineError
from emaflow.hmm.engines.hts.binaries import TOOLS, find_binaries, on_path
from emaflow.hmm.engines.hts.engine import HtsEngine


@pytest.mark.parametrize("tool", TOOLS)
def test_a_missing_binary_is_named_with_its_folder(idle_binaries, tool):
    (idle_binaries / tool).unlink()
    with pytest.raises(EngineError, match=f"^{tool}: not found.*idle bin"):
        HtsEngine(idle_binaries)


def test_an_unpatched_binary_is_named(idle_binaries):
    (idle_binaries / "HVite").write_text("#!/bin/sh\necho USAGE: HVite\n")
    with pytest.raises(EngineError, match=r"^HVite in .*idle bin: built without the HTS patch"):
        find_binaries(idle_binaries)


@pytest.mark.parametrize("content", ["\0\1\2", "#!/bin/sh\necho libX11.so.6: no such file >&2\nexit 127\n"])
def test_a_binary_that_cannot_start_is_not_called_unpatched(idle_binaries, content):
    (idle_binaries / "HHEd").write_text(content)
    with pytest.raises(EngineError, match="HHEd: cannot be started"):
        find_binaries(idle_binaries)


def test_path_is_searched_only_without_a_folder(idle_binaries, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not on_path()
    with pytest.raises(EngineError, match=r"HERest.*not found on PATH"):
        find_binaries(None)
    monkeypatch.setenv("PATH", f"{tmp_path}:{idle_binaries}")
    assert on_path()
    assert find_binaries(None) == idle_binaries
    with pytest.raises(EngineError, match="not found"):
        find_binaries(tmp_path)


def test_a_relative_folder_is_made_absolute(idle_binaries, monkeypatch):
    monkeypatch.chdir(idle_binaries)
    assert find_binaries(Path()) == idle_binaries


@pytest.mark.parametrize("name", SMALL_CALLS)
def test_exit_status_zero_without_a_result_is_an_error(idle_binaries, name, caplog):
    with caplog.at_level(logging.INFO), pytest.raises(EngineError, match="did not write its result"):
        small_call(HtsEngine(idle_binaries), name)
    assert str(idle_binaries) in caplog.text


@pytest.mark.parametrize("status", [0, 1])
def test_an_error_is_quoted_whatever_the_exit_status(idle_binaries, status):
    engine = HtsEngine(idle_binaries)
    (idle_binaries / "HERest").write_text(
        f"#!/bin/sh\necho ' ERROR [+7011] Cannot create' >&2\nexit {status}\n"
    )
    with pytest.raises(EngineError, match=r"(?s)^HERest failed.*ERROR \[\+7011\] Cannot create"):
        small_call(engine, "tied")


def test_nothing_is_left_behind_after_a_failure(idle_binaries, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    engine = HtsEngine(idle_binaries)
    with pytest.raises(EngineError):
        small_call(engine, "tied")
    assert len(list(temporary.iterdir())) == 1
    del engine
    assert not list(temporary.iterdir())
