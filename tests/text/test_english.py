import pytest

from emaflow.text.english.analogy import by_analogy
from emaflow.text.english.dictionary import look_up
from emaflow.text.english.normalise import normalise
from emaflow.text.frontend import FrontEnd
from emaflow.text.words import plain


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("“Don’t,” she said — ‘naïve café…’", "don't, she said, naive cafe,"),
        ("soft\u00adware\u00a0ﬁle cafe\u0301", "software file cafe"),
        ("well-known - yes -- no?!", "well known, yes, no?"),
        (
            "Dr. Lee met MR. Day on Main St. near St. Paul.",
            "doctor lee met mister day on main street near saint paul.",
        ),
        ("J. K. Day left the U.S.A. today", "j. k. day left the u. s. a. today"),
        ("Pens, etc. Then e.g. ink", "pens, et cetera. then for example ink"),
        ("at HPRC & NASA", "at h. p. r. c. and nasa"),
        ("1,234 or 3.05 or -2", "one thousand two hundred thirty four or three point zero five or minus two"),
        ("$1.50, £0.01, $2 million", "one dollar fifty cents, one penny, two million dollars"),
        ("In 1999, 21st, the 1980s.", "in nineteen ninety nine, twenty first, the nineteen eighties."),
        ("at 3:05 p.m. on Jan. 2", "at three oh five p. m. on january second"),
        ("2024-03-05 12:00", "march fifth twenty twenty four twelve o'clock"),
        ("1½ or 2/3, 10-20%", "one and one half or two thirds, ten to twenty percent"),
        ("1 mm, 5km/h, 007", "one millimeter, five kilometers per hour, zero zero seven"),
        ("3 amazing cats", "three amazing cats"),
    ],
)
def test_text_is_read_out(written, said):
    assert " ".join(token.text + token.mark for token in normalise(plain(written), ())) == said


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("in the", "dh ax"),
        ("in a", "ax"),
        ("to record", "r ax k ao r d"),
        ("the record", "r eh k er d"),
        ("will read", "r iy d"),
        ("had read", "r eh d"),
        ("they close", "k l ow z"),
        ("very close", "k l ow s"),
        ("squirrel's", "s k w er ax l z"),
    ],
)
def test_the_fitting_pronunciation_is_chosen(text, phones):
    sentence = FrontEnd().read(text)
    assert " ".join(sentence.words[-1].phones) == phones
    assert not sentence.guessed


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("hummed", "hh ah m d"),
        ("hooting", "hh uw t ih ng"),
        ("blick's", "b l ih k s"),
        ("snarp", "s n aa r p"),
    ],
)
def test_unknown_words_are_guessed_and_named(word, phones):
    sentence = FrontEnd().read(f"The {word}")
    assert " ".join(sentence.words[1].phones) == phones
    assert sentence.guessed == ({} if word == "blick's" else {word: tuple(phones.split())})


@pytest.mark.parametrize(("word", "phones"), [("floughtful", "F L AO T F AH L"), ("splight", "S P L AY T")])
def test_analogy_reads_spellings_that_single_letters_do_not_give(word, phones):
    assert not look_up(word)
    assert " ".join(phone.rstrip("012") for phone in by_analogy(word)) == phones
