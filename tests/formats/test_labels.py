import unicodedata

import numpy as np
import pytest

from emaflow.core.errors import InputError
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.transcript import ABSENT, Transcript
from emaflow.formats.textgrid import write_textgrid
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.labels import LabelTimesError, read_transcript

ROWS = [(0, 0.25, "sil"), (0.25, 0.32, "é"), (0.32, 0.4, "@@"), (0.4, 1, "sil")]
TIMES = [0, 0.25, 0.32, 0.4, 1]


def lines(scale=1, pattern="{:.10g} {:.10g} {}\n", rows=ROWS):
    return "".join(pattern.format(start * scale, end * scale, name) for start, end, name in rows)


def grid(*tiers, short=False):
    pairs = [("xmin", 0), ("xmax", 1), ("tiers?", "<exists>"), ("size", len(tiers))]
    for name, rows in tiers:
        pairs += [("item [1]:\nclass", '"IntervalTier"'), ("name", f'"{name}"'), ("xmin", 0), ("xmax", 1)]
        pairs.append(("intervals: size", len(rows)))
        for start, end, text in rows:
            pairs += [("intervals [1]:\nxmin", start), ("xmax", end), ("text", f'"{text}"')]
    body = "".join(f"{value}\n" if short else f"  {key} = {value} \n" for key, value in pairs)
    return f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{body}'


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (path := tmp_path / "a.lab").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_transcript(path, **options)

    return read


PAUSES_EMPTY = [(start, end, name.replace("sil", "")) for start, end, name in ROWS]
STATES = [
    (start + (end - start) * half / 2, start + (end - start) * (half + 1) / 2, f"{name}[{half + 2}]")
    for start, end, name in ROWS
    for half in (0, 1)
]
FORMS = {
    "seconds": lines(),
    "htk": lines(1e7, "   {:.0f} {:.0f} {} -71.5 word\n"),
    "timit": lines(16000),
    "milliseconds": lines(1000),
    "states": lines(1e7, rows=STATES),
    "audacity": lines(pattern="{:.6f}\t{:.6f}\t{}\r\n").replace(".", ","),
    "spreadsheet": "start;end;phone\n" + lines(pattern="{};{};{}\n").replace(".", ","),
    "trans": lines(pattern="{},{},{},word,So, it is.,1\n"),
    "xlabel": "separator ;\nnfields 1\n#\n" + lines(pattern="  {1} 26 {2} ; more\n") + "\n\n",
    "mlf": '#!MLF!#\n"*/a.lab"\n' + lines(1e7) + ".\n",
    "opening silence unlabelled": lines(rows=ROWS[1:]),
    "adjacent silences": lines(rows=[(0, 0.1, "sil"), (0.1, 0.25, "sp"), *ROWS[1:]]),
    "pause of no length": lines(rows=[*ROWS[:2], (0.32, 0.32, "sp"), *ROWS[2:]]),
    "decomposed": unicodedata.normalize("NFD", lines()),
    "long grid": grid(("words", ROWS[:1]), ("phones", ROWS)),
    "short grid": grid(("phone", ROWS), short=True),
    "empty intervals": grid(("phones", PAUSES_EMPTY)),
    "minus zero": grid(("phones", ROWS)).replace("xmin = 0 ", "xmin = -0 "),
    "exponent": grid(("phones", ROWS)).replace("0.25", "2.5e-01"),
    "tiers share a name": grid(("w", ROWS[:1]), ("w", ROWS[:2]), ("phones", ROWS)),
    **{name: grid(("phones", ROWS)).encode(name) for name in ("utf-8-sig", "utf-16", "latin-1")},
    "utf-16 big": b"\xfe\xff" + grid(("phones", ROWS)).encode("utf-16-be"),
}


@pytest.mark.parametrize("duration_s", [None, 1.02])
@pytest.mark.parametrize("form", FORMS)
def test_every_dialect_gives_the_same_transcript(read, form, duration_s):
    transcript = read(FORMS[form], duration_s=duration_s)
    assert transcript.phones == ("sil", "é", "@@", "sil")
    np.testing.assert_allclose(transcript.boundaries, TIMES)


@pytest.mark.parametrize("content", ["#\n'a\n@\n#\n", "0 0 #\n0 0 'a\n0 0 @\n0 0 #\n0 0 sil\n"])
def test_labels_without_times_or_with_zeros_are_untimed(read, content):
    transcript = read(content)
    assert (transcript.phones, transcript.boundaries) == (("#", "'a", "@", "#"), None)


def test_states_of_a_repeated_phone_stay_two_phones(read):
    assert read("t[2]\nt[3]\nt[2]\nt[3]\n").phones == ("t", "t")


def test_contexts_stay_with_their_phones_when_silences_merge_or_are_added(read):
    rows = (DEMO_CORPUS / "labels" / "sim_0001.lab").read_text().splitlines()
    clean = read("\n".join(rows))
    _, end, name = rows[0].split()
    doubled = read("\n".join([f"0 1000000 {name}", f"1000000 {end} {name}", *rows[1:]]))
    np.testing.assert_equal(doubled.linguistic, clean.linguistic)
    bare = read("\n".join(rows[1:]))
    np.testing.assert_equal(bare.linguistic[1:], clean.linguistic[1:])
    assert (bare.linguistic[0] == ABSENT).all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines().replace("0.32 0.4", "0.3 0.4"), "line 3 starts at 0.3 s, before the previous"),
        (lines().replace("0.32 0.4", "0.32 0.3"), "line 3 ends at 0.3 s"),
        (grid(("phones", [(-0.01, 0.25, "sil"), *ROWS[1:]])), "interval 1 starts at -0.01"),
    ],
)
def test_contradictory_times_name_the_place_and_keep_the_phones(read, content, message):
    with pytest.raises(LabelTimesError, match=rf"a\.lab: {message}") as caught:
        read(content)
    assert caught.value.untimed.phones == ("sil", "é", "@@", "sil")
    assert caught.value.untimed.boundaries is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ("The cat sat.\n", "holds words, not phones"),
        (lines() + "t\n", "line 5"),
        (grid(("phones", ROWS))[:-30], "incomplete"),
        (grid(("phones", ROWS), short=True)[:-12], "incomplete"),
        (
            grid(("phones", ROWS), ("phones", PAUSES_EMPTY)),
            "more than one phone tier.* 1 'phones', 2 'phones'",
        ),
        (grid(("words", ROWS)), "no phone tier.*'words'"),
        ('#!MLF!#\n"*/*.lab" -> "labels"\n', "points to a folder"),
    ],
)
def test_bad_labels_are_refused_with_their_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("tier", ["mine", 2])
def test_a_tier_is_chosen_by_name_or_number(read, tier):
    assert read(grid(("phones", ROWS), ("mine", [(0, 1, "a")])), tier=tier).phones == ("a",)


def test_a_written_textgrid_reads_back(tmp_path):
    transcript = Transcript(("sil", "ɛ̃", 'a"', "pau"), np.array([0, 0.00005, 0.2, 0.3, 1]))
    write_textgrid(path := tmp_path / "a.TextGrid", transcript)
    again = read_transcript(path)
    assert again.phones == transcript.phones
    np.testing.assert_allclose(again.boundaries, transcript.boundaries)


UTTERANCE = """EST_File utterance
EST_Header_End
Stream_Items
1 id _1 ; name The ; punc "\\";" ;
2 id _2 ; name ant ;
3 id _3 ; name syl ; stress 0 ;
4 id _4 ; name syl ; stress 1 ;
5 id _5 ; name # ; end 0.2 ;
6 id _6 ; name D ; end 0.3 ;
7 id _7 ; name i ; end 0.4 ;
8 id _8 ; name a ; end 0.5 ;
9 id _9 ; name # ; end 0.9 ;
End_of_Stream_Items
Relations
Relation Segment ; ()
1 5 0 0 2 0
2 6 0 0 3 1
3 7 0 0 4 2
4 8 0 0 5 3
5 9 0 0 0 4
End_of_Relation
Relation SylStructure ; ()
4 6 3 0 5 0
5 7 0 0 0 4
3 3 1 4 0 0
1 1 0 3 2 0
7 8 6 0 0 0
6 4 2 7 0 0
2 2 0 6 0 1
End_of_Relation
End_of_Relations
"""


def test_a_festival_utterance_gives_linguistic_contexts(read):
    transcript = read(UTTERANCE)
    fields = dict(zip(LINGUISTIC_FIELDS, transcript.linguistic.T.tolist(), strict=True))
    assert transcript.phones == ("#", "D", "i", "a", "#")
    assert transcript.boundaries.tolist() == [0, 0.2, 0.3, 0.4, 0.5, 0.9]
    assert fields["syllable_stressed"] == [ABSENT, 0, 0, 1, ABSENT]
    assert fields["phone_in_syllable"] == [ABSENT, 1, 2, 1, ABSENT]
    assert fields["word_in_phrase"] == [ABSENT, 1, 1, 2, ABSENT]


@pytest.mark.parametrize("content", [lines(), FORMS["xlabel"], FORMS["long grid"], FORMS["mlf"], UTTERANCE])
def test_damage_anywhere_gives_a_transcript_or_a_clear_error(read, content):
    rng = np.random.default_rng(0)
    for _ in range(150):
        damaged = bytearray(content.encode()[: rng.integers(len(content) // 2, 3 * len(content))])
        damaged[rng.integers(len(damaged))] = rng.choice(list(b'\n,;"#-.e0 '))
        try:
            transcript = read(bytes(damaged))
        except InputError as error:
            assert "a.lab" in str(error)
        else:
            assert transcript.boundaries is None or (np.diff(transcript.boundaries) >= 0).all()
