import pytest

from emaflow.core.errors import EmaflowError
from emaflow.core.outputs import MAKER, Outputs


def write(contents, **options):
    with Outputs(contents, **options) as outputs:
        for path, text in contents.items():
            with outputs.staged(path) as draft:
                draft.write_text(text)


def test_a_batch_that_would_replace_a_file_writes_nothing_unless_forced(tmp_path):
    new, old = tmp_path / "new.csv", tmp_path / "old.csv"
    old.write_text("measured")
    with pytest.raises(EmaflowError, match=r"old\.csv: exists already.*--force"):
        write({new: "a", old: "b"})
    assert (new.exists(), old.read_text()) == (False, "measured")
    write({old: "measured"})
    write({new: "a", old: "b"}, force=True)
    assert (new.read_text(), old.read_text()) == ("a", "b")


def test_only_emaflows_own_pages_are_redrawn(tmp_path):
    ours, theirs = tmp_path / "ours.html", tmp_path / "theirs.html"
    write({ours: f"{MAKER} 1", theirs: "notes"})
    write({ours: f"{MAKER} 2"})
    assert ours.read_text().endswith("2")
    with pytest.raises(EmaflowError, match="exists already"):
        write({theirs: MAKER})


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_never_replaced_by_any_of_its_names(tmp_path, link):
    (source := tmp_path / "a.csv").write_text("measured")
    getattr(other := tmp_path / "b.csv", link)(source)
    with pytest.raises(EmaflowError, match="is also an input"):
        write({other: "b"}, inputs=[source], force=True)


@pytest.mark.parametrize(
    "place", ["corpus/x", "corpus/audio/day2/x", "link/x", "corpus/ema/x", "away/x", "corpus/audio/../x"]
)
def test_nothing_is_written_into_a_corpus(tmp_path, place):
    for folder in ("corpus/audio/day2", "away"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "corpus" / "ema").symlink_to(tmp_path / "away")
    (tmp_path / "link").symlink_to(tmp_path / "corpus" / "audio" / "day2")
    with pytest.raises(EmaflowError, match="inside the corpus"):
        write({tmp_path / place: ""}, corpus=tmp_path / "corpus" if place == "away/x" else None, force=True)
    write({tmp_path / "corpus" / ".." / "x": ""})
