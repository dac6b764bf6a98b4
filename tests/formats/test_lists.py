import pytest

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
