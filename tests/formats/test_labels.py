import struct
import unicodedata

import numpy as np
import pytest
import textgrid

from emaflow.core.errors import InputError
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.transcript import ABSENT, Transcript
from emaflow.formats.textgrid import write_textgrid
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.labels import (
    LabelTimesError,
    WordsError,
    read_master,
    read_segments,
    read_transcript,
    read_words,
    segments_of,
    sentence_spans,
    to_transcript,
    unaligned_speech,
)
from emaflow.text.phonesets import FOLDER, load_phone_set
from emaflow.text.symbols import is_word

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
    assert [interval.mark for interval in textgrid.TextGrid.fromFile(path)[0]] == list(transcript.phones)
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


def binary_grid(rows):
    def string(text):
        if text.isascii():
            return struct.pack(">H", len(text)) + text.encode()
        return struct.pack(">HH", 0xFFFF, len(text)) + text.encode("utf-16-be")

    domain = struct.pack(">dd", 0, 1)
    points = b"\x08TextTier" + string("𝒶") + domain + struct.pack(">Id", 1, 0.5) + string("H*")
    intervals = b"".join(struct.pack(">dd", start, end) + string(name) for start, end, name in rows)
    phones = b"\x0cIntervalTier" + string("phones") + domain + struct.pack(">I", len(rows)) + intervals
    return b"ooBinaryFile\x08TextGrid" + domain + b"\1" + struct.pack(">I", 2) + points + phones


CHRONOLOGICAL = (
    '"Praat chronological TextGrid text file"\n0 1   ! Time domain.\n2   ! Number of tiers.\n'
    '"TextTier" "tones" 0 1\n"IntervalTier" "phones" 0 1\n\n! tones:\n1 0.1\n"H*!"\n'
) + lines(pattern='\n! phones:\n2 {} {}\n"{}"\n')
SHORT = FORMS["short grid"]
HVITE = lines(1e7, "{:.0f} {:.0f} s2 -1.5 {} -4.5 WORD\n")
MORE_FORMS = {
    "binary": binary_grid(ROWS),
    "chronological": CHRONOLOGICAL.encode("utf-16"),
    "collection": SHORT.replace('"TextGrid"\n', '"Collection"\n2\n"Sound 2"\n"a"\n0 1\n"TextGrid"\n"a"\n'),
    "count too low": SHORT.replace("\n4\n", "\n3\n"),
    "phonemes too": grid(("Phoneme", ROWS[:2]), ("Phonetic", ROWS)),
    "states and models": HVITE,
    "frame centres": lines(1e7, "{:.0f} {:.0f} {}\n", [(a + 0.005, b - 0.005, name) for a, b, name in ROWS]),
    "octal and quotes": lines(1e7).replace("é", r"\303\251").replace("@@", "'@@'").replace("sil", '"Sil"'),
    "alternatives": lines(1e7) + "///\n0 10000000 b\n",
}


@pytest.mark.parametrize("form", MORE_FORMS)
def test_all_that_praat_and_hvite_write_gives_the_same_transcript(read, form):
    transcript = read(MORE_FORMS[form])
    assert transcript.phones == ("sil", "é", "@@", "sil")
    np.testing.assert_allclose(transcript.boundaries, TIMES)


@pytest.mark.parametrize("content", [binary_grid(ROWS)[:-2], CHRONOLOGICAL[: CHRONOLOGICAL.rindex("!")]])
def test_any_form_of_textgrid_that_ends_too_soon_is_refused(read, content):
    with pytest.raises(InputError, match="ends too soon"):
        read(content)


@pytest.mark.parametrize(
    ("start", "duration_s", "onset"), [(20, None, 0.25), (20, 1, 0.25), (20, 21, 20.25), (-0.5, None, 0.25)]
)
def test_a_textgrid_starts_with_its_audio_unless_it_covers_a_part(read, start, duration_s, onset):
    rows = [(start + a, start + b, name) for a, b, name in ROWS]
    text = grid(("phones", rows), short=True).replace("\n0\n1\n", f"\n{start}\n{start + 1}\n")
    assert read(text, duration_s=duration_s).boundaries[1] == onset


@pytest.mark.parametrize(
    "content",
    [
        "sil -1.5 SIL\n9 -2.5 OEUF\nr\\ 3.5\nsil -1.5 SIL\n",
        "sil SIL\n9 OEUF\nr\\\\\nsil SIL\n",
        "s2 sil\ns3\ns2 9\ns2 r\\\ns4\ns2 sil\n",
        "sil 9 r\\ sil\n",
    ],
)
def test_untimed_phones_with_scores_words_or_states_or_in_a_string(read, content):
    transcript = read(content)
    assert (transcript.phones, transcript.boundaries) == (("sil", "9", "r\\", "sil"), None)


def test_htk_labels_may_give_starts_alone(read):
    assert read(lines(1e7, "{0:.0f} {2}\n"), duration_s=1).boundaries.tolist() == TIMES


@pytest.mark.parametrize(
    "text",
    [
        "The cat sat.",
        "HELLO\nWORLD",
        "no",
        "I am",
        "ni3 hao3",
        "你好",
        "0 0.4 good\n0.4 0.9 morning",
        "0 0.9 I had your suit.",
        "It's 2.5 metres",
    ],
)
def test_a_file_of_words_is_a_prompt(read, text):
    with pytest.raises(WordsError) as caught:
        read(text)
    assert caught.value.text == " ".join(word for word in text.split() if word[0] != "0")


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.yaml")))
def test_no_phone_of_a_known_set_is_taken_for_a_word(name):
    assert [phone for phone in load_phone_set(name).phones if is_word(phone)] == []


def test_an_aligners_mark_for_unknown_words_is_reported(read):
    assert "'spn' 2 times" in unaligned_speech(read("a\nspn\nb\nspn\n"))
    assert unaligned_speech(read("a\nb\n")) is None


@pytest.mark.parametrize("content", ["sentence\tphones\n01\t# n i\n02\tuo\n", "01,# n i\n02,uo\n"])
def test_a_table_gives_phones_for_each_sentence(tmp_path, content):
    (path := tmp_path / "phones.tsv").write_text(content)
    entries = {name: segments_of(path, rows, None, None) for name, rows in read_master(path).items()}
    phones = {name: to_transcript(path, segments).phones for name, segments in entries.items()}
    assert phones == {"01": ("#", "n", "i"), "02": ("uo",)}


USC = """0.00,-0.05,sp,,"SO, GO",5
-0.05,0.50,sil,,,
0.50,0.60,s,so,SO, GO,6
0.60,0.70,ow,so,SO, GO,6
0.74,0.80,g,go,SO, GO,6
0.80,0.90,ow,go,SO, GO,6
0.90,2.00,sil,,,
2.00,2.10,n,no,NO,7
2.10,2.20,ow,no,NO,7
2.90,2.95,w,we,WE ALL GO HOME,8
2.95,3.10,iy,we,WE ALL GO HOME,8
3.10,5.00,sp,,WE ALL GO HOME,8
"""


@pytest.mark.parametrize("content", [USC, USC.replace(",", "\t") + "\t\t\n"])
def test_usc_timit_keeps_its_sentences_through_its_faults(read, tmp_path, content):
    transcript = read(content, duration_s=3)
    assert " ".join(transcript.phones) == "sil s ow g ow sil n ow sil w iy"
    np.testing.assert_allclose(
        transcript.boundaries, [0, 0.5, 0.6, 0.72, 0.8, 0.9, 2, 2.1, 2.2, 2.9, 2.95, 3]
    )
    assert sentence_spans(read_segments(tmp_path / "a.lab")) == [("6", 0.5, 0.9), ("7", 2, 2.2)]
    assert [word.name for word in read_words(tmp_path / "a.lab")] == ["so", "go", "no", "we"]
    assert read(content, duration_s=1.5).boundaries[-1] == 5  # another recording's labels stay too long
