import random
import shutil
import subprocess
import sys
from itertools import accumulate

import numpy as np
import pytest

from emaflow.core import store
from emaflow.core.errors import ConfigError, EngineError, InputError
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.frontend import ENGLISH_PHONES, MAX_CHARACTERS, FrontEnd, load_front_end

needs_festival = pytest.mark.skipif(not shutil.which("festival"), reason="Festival is not installed")


def paused_like(sentence, labels):
    """The sentence's transcript with the unmarked pauses of `labels`."""
    spoken = list(accumulate(sentence.transcript().is_speech.tolist()))
    paused = set(np.cumsum(labels.is_speech)[~labels.is_speech])
    return sentence.transcript([slot for slot in sentence.pause_slots if spoken[slot - 1] in paused])


def said(front_end, text):
    return " ".join(front_end.read(text).transcript().phones[1:-1])


def with_lexicon(tmp_path, content, encoding="utf-8", **section):
    (tmp_path / "lexicon.txt").write_bytes(content.encode(encoding))
    return load_front_end({"lexicon": str(tmp_path / "lexicon.txt"), **section})


def test_contexts_are_of_the_same_kind_as_festivals(labelled):
    pairs = [(paused_like(FrontEnd().read(text), labels), labels) for text, labels in labelled]
    same = [ours.linguistic == labels.linguistic for ours, labels in pairs if ours.phones == labels.phones]
    assert len(same) > 0.9 * len(pairs)
    for name, share in zip(LINGUISTIC_FIELDS, np.vstack(same).mean(axis=0), strict=True):
        assert share > (0.85 if "accent" in name else 0.93), name


@needs_festival
def test_festival_reproduces_its_labels(labelled):
    for text, labels in labelled[:12]:
        ours = paused_like(FrontEnd("festival").read(text), labels)
        assert ours.phones == labels.phones
        assert (ours.linguistic == labels.linguistic).all()


@needs_festival
def test_text_stays_text_in_festival():
    front_end = FrontEnd("festival", lexicon={"λ": "L AE1 M"})
    assert said(front_end, 'café \\") (quit) λ') == "k ax f ey pau k w ih t pau l ae m"


@pytest.mark.parametrize("script", [None, "exit 0", "echo 'token | 1 1 NONE k'; exit 1"])
def test_a_missing_or_crashing_festival_is_an_error(tmp_path, script):
    if script:
        (tmp_path / "festival").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "festival").chmod(0o755)
    code = (
        "import os, sys; from emaflow.text.frontend import FrontEnd as F; os.environ['PATH'] = sys.argv[1]; "
    )
    run = subprocess.run(
        [sys.executable, "-c", code + "F('festival').read('two words')", tmp_path],
        capture_output=True,
        text=True,
    )
    assert EngineError.__name__ in run.stderr.splitlines()[-1]


def test_pauses_stand_at_marks_and_chosen_slots():
    sentence = FrontEnd().read("Yes, we do go.")
    assert " ".join(sentence.transcript().phones) == "pau y eh s pau w iy d uw g ow pau"
    assert sentence.pause_slots == (7, 9)
    paused, marked = sentence.transcript([9]), FrontEnd().read("Yes, we do, go.").transcript()
    assert paused.phones == marked.phones
    assert (paused.linguistic == marked.linguistic).all()
    with pytest.raises(ValueError, match="slots"):
        sentence.transcript([2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no word"),
        (" ?! … ", "no word"),
        ("say 你好", "你好"),
        ("hi 😀", "😀"),
        ("a" * 51, "No pronunciation"),
        ("a " * MAX_CHARACTERS, "limit"),
    ],
    ids=range(6),
)
def test_unspeakable_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        FrontEnd().read(text)


def test_any_text_is_spoken_or_refused():
    rng = random.Random(0)
    pieces = [*"ab IU019.,:/-'’$%°½()?²é\n", "Dr", "St.", "th", "pm", "May ", "cat", "'s", "000"]
    spoken = 0
    for _ in range(400):
        try:
            sentence = FrontEnd().read("".join(rng.choices(pieces, k=rng.randint(1, 7))))
        except InputError:
            continue
        transcript = sentence.transcript(sentence.pause_slots)
        assert set(transcript.phones) <= ENGLISH_PHONES | {"pau"}
        assert transcript.linguistic.shape == (len(transcript.phones), len(LINGUISTIC_FIELDS))
        spoken += 1
    assert spoken > 300


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("café K AE1 F EY0\n", "utf-8"),
        (";;; comment\r\nCAFÉ  K AE1 F EY0 # note\r\nCAFÉ(2)  K AH0\r\n", "utf-8-sig"),
        ("word\tphones\ncafe\u0301\tK AE1 F EY0\t\n\t\n", "utf-16"),
        ('My words\n\n"word","pronunciation"\n"café","K AE1 F EY0"\n,\n', "utf-8"),
        ("phones,note,word\nK AE1 F EY0,a loan,café\n", "utf-8"),
        ("sep=;\ncafé;K AE1 F EY0;\n", "cp1252"),
        ("café\t0.99\t0.1\t1.0\t1.0\tK AE1 F EY0\n", "utf-8"),
        ("<s> [] sil\ncafé [café] K AE1 F EY0 sp\n", "utf-8"),
    ],
)
def test_lexicons_as_people_save_them(tmp_path, content, encoding):
    front_end = with_lexicon(tmp_path, content, encoding)
    assert front_end.lexicon == {"café": "K AE1 F EY0"}
    assert said(front_end, "‘Café’") == "k ae f ey"


@pytest.mark.parametrize(
    ("content", "message"),
    [("a AH0\ncat\n", "line 2"), ("# none\n", "empty"), ("cat,K AE1 T,checked\n", "head the columns")],
)
def test_bad_lexicons_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        with_lexicon(tmp_path, content)


def test_the_lexicon_comes_before_the_rules_for_numbers(tmp_path):
    front_end = with_lexicon(tmp_path, "R2D2 AA1 R\n2 D UW1\n")
    assert said(front_end, "R2D2, 2 20") == "aa r pau d uw t w eh n t iy"


def test_the_map_applies_to_english_phones_alone(tmp_path):
    front_end = with_lexicon(
        tmp_path, "cow k ow\nhoe HH OW1\n", phone_map={"OW": "ou", "hh": "", "ch": "t sh"}
    )
    assert said(front_end, "cow hoe choke") == "k ow ou t sh ou k"
    store.save(tmp_path / "front_end", front_end)
    assert store.load(tmp_path / "front_end", FrontEnd) == front_end
    with pytest.raises(ConfigError, match="'ow'"):
        load_front_end({"phone_map": {"oww": "ou"}})


def test_other_languages_are_read_by_the_lexicon(tmp_path):
    entries = "l' l\neau o\nété e ˈt e\nparti p a ʁ . t i\n你 n i\n你好 n i h ao\n"
    front_end = with_lexicon(tmp_path, entries, language="other")
    assert said(front_end, "L’eau, « été » 你好你。") == "l o pau e t e n i h ao n i"
    syllables = [syllable for word in front_end.read("été parti").words for syllable in word.syllables]
    assert [("".join(s.phones), s.stressed) for s in syllables] == [
        ("e", 0),
        ("te", 1),
        ("paʁ", 1),
        ("ti", 0),
    ]
    with pytest.raises(InputError, match="'table', '3'"):
        front_end.read("eau table 3")


def test_cmudict_with_its_words_of_punctuation_loads_whole(tmp_path):
    entries = ';;; # CMUdict\n"QUOTE  K W OW1 T\n#HASH-MARK  HH AE1 SH\n,COMMA  K AA1 M AH0\n'
    entries += ";SEMI-COLON  S EH1 M IY0\nDÉJÀ  D EY2 ZH AA1\nA  AH0\nA(1)  EY1\n"
    lexicon = with_lexicon(tmp_path, entries, "latin-1").lexicon
    assert list(lexicon) == ['"quote', "#hash-mark", ",comma", ";semi-colon", "déjà", "a"]
    assert lexicon["a"] == "AH0"


def test_probabilities_are_told_from_sampa_and_phones_from_words(tmp_path):
    entries = 'un 1e-05 9~ n\nun 0.9 9~\noeuf 9 f\n"a\t"a r\\\neux deux k s t\npeu p deux\n'
    lexicon = with_lexicon(tmp_path, entries, language="other").lexicon
    assert list(lexicon.values()) == ["9~", "9 f", '"a r\\', "deux k s t", "p deux"]
    with pytest.raises(InputError, match="line 2"):
        with_lexicon(tmp_path, "la l a\nla paz l a p a s\n", language="other")


@pytest.mark.parametrize(
    "text",
    [
        "ni3 hao3",
        "nǐ hǎo",
        "women shi zhongguo ren",
        "kyou wa ii tenki desu ne",
        "sil dh ax k ae t s ae t sil",
    ],
)
def test_text_that_is_plainly_not_english_is_refused_unless_forced(text):
    with pytest.raises(InputError, match="not English"):
        FrontEnd().read(text)
    assert FrontEnd().read(text, force=True).words


def test_english_with_names_and_nonsense_words_passes(labelled):
    texts = [
        "He can hang a pan",
        "Say ipi, iti, iki and upu again",
        "Siobhan Nguyen emailed Aoife",
        "heed hid",
    ]
    assert not any(FrontEnd().foreign([text]) for text in [*texts, *(text for text, _ in labelled)])


def test_a_corpus_shows_a_language_that_one_sentence_does_not():
    texts = [
        *("el perro come la manzana en la casa", "mi madre tiene un gato negro", "vamos a la playa mañana"),
        *("hoy hace mucho calor en la ciudad", "los niños juegan en el parque", "la niña canta muy bien"),
        "quiero una taza de café por favor",
    ]
    assert FrontEnd().foreign(texts[:1]) is None
    assert "not English" in FrontEnd().foreign(texts)
    assert FrontEnd(language="other").foreign(texts) is None
