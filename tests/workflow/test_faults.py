import os
import resource
import signal
import subprocess
import time

from corpora import NO_REPORT, command, contents, run, write_config

CONDITION = "audio-l-ctx-r"


def assert_as_in(finished, out):
    assert contents(out / "predictions" / CONDITION) == contents(finished.out / "predictions" / CONDITION)


def test_a_live_run_keeps_its_folder_and_a_killed_one_resumes(finished, tmp_path):
    out = tmp_path / "out"
    config = write_config(finished.corpus, out, [CONDITION])
    first = subprocess.Popen(command(config, NO_REPORT), stderr=subprocess.DEVNULL, start_new_session=True)
    try:
        while not (out / "logs").exists() and first.poll() is None:
            time.sleep(0.05)
        os.killpg(first.pid, signal.SIGSTOP)
        assert "another run is using this folder" in run(config, succeeds=False)
        os.killpg(first.pid, signal.SIGCONT)
        while len(list(out.glob("logs/train_hmms/*"))) < 2 and first.poll() is None:
            time.sleep(0.01)
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()
    run(config, NO_REPORT)
    assert_as_in(finished, out)


def test_a_write_that_runs_out_of_room_is_a_clear_error_and_leaves_no_file(finished, tmp_path):
    out = tmp_path / "out"
    config = write_config(finished.corpus, out, [CONDITION])

    def cramp():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    done = subprocess.run(command(config), capture_output=True, text=True, preexec_fn=cramp)
    assert done.returncode == 1
    assert "corpus: cannot be written" in done.stderr
    assert "disk has room" in done.stderr
    assert [path.name for path in (out / "work" / "steps").rglob("*") if path.is_file()] == []
    run(config, NO_REPORT)
    assert_as_in(finished, out)


def test_a_run_needs_no_home_folder(finished, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "file" / "home"))  # which not even root can make
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    out = tmp_path / "out"
    run(write_config(finished.corpus, out, [CONDITION]), NO_REPORT)
    assert_as_in(finished, out)
