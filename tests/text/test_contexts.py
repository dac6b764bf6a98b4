import pytest

from emaflow.core.transcript import ABSENT
from emaflow.text.contexts import LINGUISTIC_FIELDS, PARTS_OF_SPEECH, TONES, parse_labels

TAIL = (
    "@2_3/A:1_0_4/B:1-0-4@2-1&5-6#7-8$9-10!11-12;13-14|ae/C:0+1+15/D:det_16/E:content+17@18+19&20+21#22+23"
    "/F:in_24/G:25_26/H:27=28@29=30|L-H%/I:31=32/J:33+34-35"
)
DET, CONTENT, IN = map(PARTS_OF_SPEECH.index, ("det", "content", "in"))
ROW = [2, 3, 1, 0, 4, 1, 0, 4, 2, 1, *range(5, 15), 0, 1, 15, DET, 16, CONTENT, *range(17, 24), IN]
ROW += [*range(24, 31), TONES.index("L-H%"), *range(31, 36)]


@pytest.mark.parametrize("tail", [TAIL, TAIL.replace("28@", "28^"), TAIL.replace("31=", "31_")])
def test_english_dialects_give_every_field(tail):
    phones, linguistic = parse_labels([f"x^k-ae+t=s{tail}"])
    assert phones == ("ae",)
    assert linguistic.tolist() == [ROW]
    assert len(ROW) == len(LINGUISTIC_FIELDS)


def test_empty_and_unlisted_values():
    _, linguistic = parse_labels(["sil", "x^k-ae+t=s" + TAIL.replace("2_3", "x_xx").replace("det", "noun")])
    fields = dict(zip(LINGUISTIC_FIELDS, linguistic[1], strict=True))
    assert (linguistic[0] == ABSENT).all()
    assert fields["phone_in_syllable"] == fields["phone_in_syllable_from_end"] == ABSENT
    assert PARTS_OF_SPEECH[fields["previous_word_part_of_speech"]] == "other"


@pytest.mark.parametrize("phone", ["@@", "E@", "o^", "a-", "l!", "ɛ̃"])
def test_awkward_symbols_stay_whole(phone):
    assert parse_labels(["#", phone, "+noise+"]) == (("#", phone, "+noise+"), None)
    assert parse_labels([f"o^^@@-{phone}+E@=@{TAIL}"])[0] == (phone,)


def test_triphones_and_other_languages_give_phones_alone():
    assert parse_labels(["sil", "k+ae", "k-ae+t", "ae-t"]) == (("sil", "k", "ae", "t"), None)
    assert parse_labels(["xx^sil-m+i=z/A:-2+1+3/B:xx-xx_xx"]) == (("m",), None)
