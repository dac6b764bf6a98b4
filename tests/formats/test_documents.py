import pytest

from emaflow.core.errors import ConfigError
from emaflow.formats.documents import as_yaml, read_document
from emaflow.formats.reading import FileError, read_text


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "a.yaml").write_text(text)
        return read_document(path)

    return read


def test_numbers_are_numbers_and_ids_stay_as_typed(read):
    values = read("a: [1e-1, 2E3, 1.5e2, -.5, 12, 010, 008, 1_2, 1:30, 2024-01-02, 0x1F, =]")["a"]
    assert values == [0.1, 2000, 150, -0.5, 12, "010", "008", "1_2", "1:30", "2024-01-02", "0x1F", "="]


def test_what_is_written_reads_back(read):
    document = {"z": ["1e5", "010", "2024-01-02", "no", "é", 1e-7, 1e22, 3, None, True], "a": {"b": "1"}}
    assert read(as_yaml(document)) == document


def test_aliases_and_merges_may_restate_a_key(read):
    assert read("a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}\nc: *a")["b"] == {"x": 3, "y": 2}


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\n'a': 3", "line 3 repeats the key a of line 1"),
        ("a: [{b: 1, b: 1}]", "repeats the key a.b"),
        ("a: [1, -.inf]", "not a finite number"),
        ("a: 1e999", "not a finite number"),
        ("a: &a [*a]", "inside itself"),
        ("a: !!int b", "not valid YAML"),
        ("a: " + "[" * 600, "not valid YAML"),
        (BOMB, "Use fewer aliases"),
    ],
    ids=range(8),
)
def test_what_yaml_would_let_pass_is_refused(read, text, message):
    with pytest.raises(ConfigError, match=message):
        read(text)


@pytest.mark.parametrize("content", [b"\xef\xbb\xbf", b"\xff\xfe", b"\x81\x8d\0\xff"])
def test_decoding_logs_nothing(tmp_path, caplog, content):
    (path := tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(FileError):
        read_text(path)
    assert not caplog.records
