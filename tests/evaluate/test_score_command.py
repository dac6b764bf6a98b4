from dataclasses import replace

import pytest

from emaflow.cli.main import main
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track
from emaflow.formats.tracks import write_track
from tests.corpora import copy_demo, table


def test_a_test_file_in_cm_is_counted_and_stays_out_of_the_headline(tmp_path, capsys, caplog):
    copy_demo(corpus := tmp_path / "corpus", 14)
    tested = (corpus / "test.txt").read_text().split()
    for name in tested:
        track = load_track(path := corpus / "ema" / f"{name}.ema", CorpusSettings())
        write_track(tmp_path / "theirs" / f"{name}.csv", replace(track, positions=track.positions + 0.5))
    write_track(path, replace(track, positions=track.positions / 10))
    main(["score", str(corpus), str(tmp_path / "theirs"), "--out", str(tmp_path / "scores.tsv")])
    (row,) = table(tmp_path / "scores.tsv")
    assert (float(row["rmse_mm"]), row["faulty"]) == (pytest.approx(0.5, abs=1e-3), "1")
    assert float(row["rmse_with_faulty_mm"]) > 5
    printed = capsys.readouterr()
    assert "faulty EMA: 1" in printed.out
    assert f"{tested[-1]}, not scored" in printed.err + caplog.text
