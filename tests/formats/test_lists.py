import numpy as np
import pytest
from scipy.io import savemat

from emaflow.core.errors import InputError
from emaflow.formats.lists import read_ids, read_palate
from emaflow.formats.prompts import read_prompts
from emaflow.formats.tables import write_table


@pytest.mark.parametrize(
    "content",
    [
        'id\ttext\n001\tSay "café", now.\n002\tYes.\n',
        '001\tSay "café", now.\r\n\r\n002.wav\tYes.',
        'id,text\n001,"Say ""café"", now."\n002,Yes.\n',
        'id,text\n001,Say "café", now.\n002,Yes.\n',
        'id\ttext\n001\t"Say ""café"",\nnow."\n002\tYes.\n',
        'My prompts\nText;Speaker;ID\n"Say ""café"", now.";f;001\nYes.;f;002\n',
        '001. Say "café", now.\n002. Yes.\n',
        '( 001 "Say "café", now." )\n( 002 "Yes." )\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_prompts_read_the_same_however_they_were_saved(tmp_path, content, encoding):
    (path := tmp_path / "prompts.tsv").write_bytes(content.encode(encoding))
    assert read_prompts(path) == {"001": 'Say "café", now.', "002": "Yes."}


def test_two_texts_for_one_id_are_refused(tmp_path):
    (path := tmp_path / "prompts.tsv").write_text("a\tOne.\na\tTwo.\n")
    with pytest.raises(InputError, match="line 2"):
        read_prompts(path)


@pytest.mark.parametrize(
    "content", ["a.1\nb 2\n", 'id\r\n# tests\r\n"a.1"\r\naudio/b 2.wav\r\na.1, a.1 # again']
)
def test_ids_may_be_listed_as_files(tmp_path, content):
    (path := tmp_path / "test.txt").write_text(content)
    assert read_ids(path, {"a.1", "b 2"}) == ("a.1", "b 2")


@pytest.mark.parametrize("content", ["x\ty\n1\t2.5\n3\t4\n", "1 2.5\n3 4\n", "y (mm);x (mm)\n2,5;1\n4;3\n"])
def test_a_palate_is_x_and_y(tmp_path, content):
    (path := tmp_path / "palate.tsv").write_text(content)
    assert read_palate(path).tolist() == [[1, 2.5], [3, 4]]


def test_in_a_table_text_stays_text_and_numbers_stay_numbers(tmp_path):
    rows = [{"id": "=1+1", "mm": -1.5}, {"id": "@a\tb", "mm": "-2.50", "r": float("nan")}]
    write_table(path := tmp_path / "a.tsv", rows)
    assert path.read_text() == "id\tmm\tr\n'=1+1\t-1.5\t\n'@a b\t-2.50\t\n"


TEXTS = {"a1": 'It rose in 1455," he said.', "a2": '"Then we left, at last.'}


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("", "{0}|{1}|{1}"),
        ("", "wavs/{0}.wav|7|{1}"),
        ("", "{0}\tAnna\t{1}\tok"),
        ("", "{0}\t\t{1}\t"),
        ("", "{0} : {1}"),
        ("client_id\tpath\tsentence_id\tsentence\tup_votes\n", "f00\t{0}.mp3\tb4\t{1}\t2"),
    ],
)
def test_the_text_is_found_among_other_columns_with_its_own_quotes(tmp_path, head, row):
    (path := tmp_path / "prompts.tsv").write_text(head + "\n".join(row.format(*p) for p in TEXTS.items()))
    assert read_prompts(path) == TEXTS


@pytest.mark.parametrize(
    ("content", "prompts"),
    [
        (
            "a|In 1455.|In fourteen fifty-five.\nb|So it is.|\nc|Go on.|Go on.",
            {"a": "In fourteen fifty-five."},
        ),
        ("a,Anna,Well, so it is.\nb,Anna,Go on now.\n", {"a": "Well, so it is."}),
        ("a,Well, so it is.\nb,Yes, go on.\n", {"a": "Well, so it is."}),
        ("a\tAnna\theed\nb\tAnna\thid\n", {"a": "heed"}),
        ("A/1\tOne.\nB/1\tTwo.\nB/2\tThree.\n", {"A/1": "One.", "B/1": "Two.", "2": "Three."}),
    ],
)
def test_columns_are_told_from_punctuation(tmp_path, content, prompts):
    (path := tmp_path / "prompts.tsv").write_text(content)
    assert prompts.items() <= read_prompts(path).items()


@pytest.mark.parametrize(
    "content",
    [
        "a\tIt is late.\tEs ist spät.\nb\tWe go home.\tWir gehen heim.\n",
        "a\theed\tredo\nb\thid\tok\n",
        "It is very late.\ta\nWe all go home.\tb\n",
    ],
)
def test_a_text_column_in_doubt_is_refused(tmp_path, content):
    (path := tmp_path / "prompts.tsv").write_text(content)
    with pytest.raises(InputError, match="heads the columns"):
        read_prompts(path)


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("s1\tlike s2\ns3 is noisy, as s2 is\n", "s1 s3"),
        ("like,id\ns2,s1\n", "s1"),
        ("1\ts1\n2\ts3\n", "s1 s3"),
        ("s1 s9 s3\n", "s1 s9 s3"),
        ("audio/A/s4.wav\nA/*\n", "A/s4 A/*"),
    ],
)
def test_a_list_gives_its_ids_and_not_its_notes(tmp_path, content, ids):
    (path := tmp_path / "test.txt").write_text(content)
    assert read_ids(path, {"s1", "s2", "s3", "A/s4"}) == tuple(ids.split())


def test_a_palate_of_three_axes_needs_the_plane(tmp_path):
    points = np.arange(15.0).reshape(5, 3)
    savemat(tmp_path / "F01_palate.mat", {"F01_palate": points})
    np.savetxt(tmp_path / "palate.txt", points[:, ::-1], header="z y x", comments="")
    for path in tmp_path.iterdir():
        np.testing.assert_equal(read_palate(path, ("x", "z")), points[:, [0, 2]])
        with pytest.raises(InputError, match=r"corpus\.plane"):
            read_palate(path)


def test_a_text_that_a_spreadsheet_split_at_its_commas_is_whole(tmp_path):
    (path := tmp_path / "prompts.tsv").write_text(
        "id\ttext\t\na1\tHello there\t my friend.\na2\tGood day.\tretake\n"
    )
    assert read_prompts(path) == {"a1": "Hello there, my friend.", "a2": "Good day."}
