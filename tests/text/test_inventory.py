import numpy as np
import pytest

from emaflow.core import store
from emaflow.core.errors import ConfigError, InputError
from emaflow.core.transcript import ABSENT, Transcript
from emaflow.text.frontend import FrontEnd, load_front_end
from emaflow.text.inventory import POOLED, Inventory, build_inventory, require_known
from emaflow.text.phonesets import FOLDER, load_phone_set, phone_set_for

LING_TABLE_4 = {
    "vowel": "aa uu i ei @ ii ai a ou iy eir uw @r e oi oo ow o uh u i@ ur",
    "labial": "p b m m!",
    "labiodental": "f v",
    "labial-velar": "w",
    "dental": "dh th",
    "alveolar": "t d s z n n! l l! lw r",
    "postalveolar": "sh ch jh zh",
    "palatal": "y",
    "velar": "k g ng",
    "glottal": "h",
}
UNILEX = "# " + " ".join(LING_TABLE_4.values())
FRENCH = "__ a ɛ e i y u o ø ɔ œ ɑ̃ ɛ̃ œ̃ ɔ̃ p t k f s ʃ b d g v z ʒ m n ʁ l w ɥ j ə _ a __"


def spoken(phones):
    return Transcript(tuple(phones.split()))


def inventory_of(phones, midpoints=None):
    return build_inventory([spoken(phones)], midpoints or {})


def centres(inventory, transcript):
    return " ".join([*inventory.phones, POOLED][number] for number in inventory.encode(transcript)[:, 2])


@pytest.mark.parametrize(
    ("phones", "name"),
    [
        (UNILEX, "unilex"),
        (FRENCH, "french"),
        ("sp AH0 IY1 HH NG", "arpabet"),
        ("h# dcl d ix ax-h", "arpabet"),
        ("sil zh iii uo3 v", "pinyin"),
        ("# @U tS E@ N", "combilex"),
        ("a i u y p t k", None),  # y is a vowel in one set and a consonant in another
        ("α β γ a", None),
    ],
)
def test_sets_are_recognised(phones, name):
    found = phone_set_for(phones.split())
    assert (found and found.name) == name


def test_a_misspelt_set_is_refused():
    with pytest.raises(ConfigError, match="'arpabet'"):
        phone_set_for([], "arpabett")


def test_unilex_types_are_those_of_ling():
    unilex = load_phone_set("unilex")
    for kind, phones in LING_TABLE_4.items():
        assert {unilex.type_of(phone) for phone in phones.split()} == {kind}
    assert unilex.types["velar"] == "tongue dorsum"


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.yaml")))
def test_every_phone_has_a_type_and_is_vowel_or_consonant(name):
    known = load_phone_set(name)
    classes = known.classes(known.phones)
    assert all(map(known.type_of, known.phones))
    assert sorted(classes["vowel"] + classes["consonant"]) == sorted(known.phones)


def test_encoding_gives_quinphones():
    inventory = inventory_of("pau k ae t pau")
    assert inventory.phones == ("ae", "k", "pau", "t")
    assert (inventory.silence, inventory.pooled, inventory.vowels) == (2, 4, ("ae",))
    assert inventory.encode(spoken("t ae")).tolist() == [
        [ABSENT, ABSENT, 3, 0, ABSENT],
        [ABSENT, 3, 0, ABSENT, ABSENT],
    ]


def test_unseen_phones_take_their_nearest():
    inventory = inventory_of("pau sh s k ae iy uw m pau")
    assert inventory.substitutes(["zh", "g", "ih", "k", "sil", "?"]) == {
        "zh": "sh",
        "g": "k",
        "ih": "iy",
        "?": POOLED,
    }
    assert centres(inventory, spoken("sil zh uh ?")) == "pau sh uw " + POOLED


def test_silence_backs_off_by_its_place():
    inventory = inventory_of(FRENCH)
    assert inventory.targetless == ("_", "ə")
    assert centres(inventory, spoken("pau a pau i pau")) == "__ a _ i __"
    assert inventory_of("k ae t").silence is None


def test_english_finds_upper_case_phones_with_their_stress():
    inventory = inventory_of("sp AH0 AH1 AH2 B V IY0 IY1 IY2 S T sp")
    transcript = FrontEnd().read("above city tea").transcript()
    assert centres(inventory, transcript) == "sp AH0 B AH1 V S IY1 T IY0 T IY1 sp"
    assert inventory.substitutes(transcript.phones) == {"ih": "IY1"}
    assert inventory_of("sp AA1 sp").substitutes(["AA2", "aa"]) == {"AA2": "AA1"}
    require_known(inventory, transcript, FrontEnd())


def test_an_unknown_set_is_clustered_and_saved(tmp_path):
    midpoints = {phone: np.array([x, 0.0]) for phone, x in zip("αβγδ", (0, 1, 10, 12), strict=True)}
    inventory = inventory_of("sil α β γ δ sil", midpoints)
    assert {("α", "β"), ("γ", "δ")} <= set(inventory.classes.values())
    assert inventory.vowels is None
    assert inventory.encode(spoken("ω"))[0, 2] == inventory.pooled
    for record in (inventory, inventory_of(FRENCH)):
        store.save(tmp_path / "inventory", record)
        assert store.load(tmp_path / "inventory", Inventory) == record


def test_english_is_refused_for_other_phones():
    with pytest.raises(InputError, match=r"text\.lexicon"):
        require_known(inventory_of(FRENCH), FrontEnd().read("the cat").transcript())
    # Unilex has g and ow, but its ow is the vowel of "cow".
    with pytest.raises(InputError, match="unilex"):
        require_known(inventory_of(UNILEX), FrontEnd().read("go").transcript(), FrontEnd())


def test_a_users_own_phone_may_back_off():
    inventory, front_end = inventory_of("sil α β sil"), FrontEnd(lexicon={"go": "α ω"})
    require_known(inventory, front_end.read("go").transcript(), front_end)
    with pytest.raises(InputError, match="hh ow"):
        require_known(inventory, front_end.read("go hoe").transcript(), front_end)


@pytest.mark.parametrize("seen", ["pau s v t pau", "pau S V T pau"])
def test_case_is_kept_where_it_tells_phones_apart(seen):
    inventory = build_inventory([spoken(seen)], {}, "arpabet")
    assert inventory.substitutes(["S", "V", "t"]) == {"S": POOLED, "V": POOLED}
    assert centres(inventory, spoken("S V t")) == f"{POOLED} {POOLED} {seen.split()[3]}"
    assert centres(inventory, spoken("S V T")) == centres(inventory, spoken("s v t")) == seen[4:-4]
    assert phone_set_for(["s", "S", "v", "V", "t", "T", "d", "D"]).name == "combilex"


OWN = "targetless: [9]\nphones:\n  9: vowel mid front round\n  π: labial stop voiceless\n  β: labial stop\n"


def test_a_users_own_set_is_a_file(tmp_path):
    (path := tmp_path / "mine.yaml").write_text(OWN)
    inventory = build_inventory([spoken("sil π 9 sil")], {}, str(path))
    assert (inventory.phone_set.name, inventory.vowels, inventory.targetless) == ("mine", ("9",), ("9",))
    assert inventory.substitutes(["β"]) == {"β": "π"}
    with pytest.raises(ConfigError, match="mine lacks most of the corpus's phones: a k"):
        build_inventory([spoken("k a π")], {}, str(path))


def test_a_copy_of_arpabet_still_takes_english(tmp_path):
    (path := tmp_path / "mine.yaml").write_bytes((FOLDER / "arpabet.yaml").read_bytes())
    inventory = build_inventory([spoken("pau g ow pau")], {}, str(path))
    require_known(inventory, FrontEnd().read("go").transcript(), FrontEnd())
    assert inventory.vowels == ("ow",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        ("", "phones: should give each symbol"),
        (OWN.replace("phones:", "phone:"), "Did you mean 'phones'"),
        (OWN.replace("front", "frnt"), "'frnt' is not a feature. Did you mean 'front'"),
        (OWN.replace("vowel ", ""), "phones.9: needs one of vowel"),
        (OWN.replace("π", "on"), "Put it in quotes"),
        (OWN.replace("π", "β"), "repeats the key"),
        (OWN.replace("labial stop\n", "[labial, stop]\n"), "parted by spaces"),
        (OWN.replace("[9]", "[ə]"), "targetless"),
    ],
)
def test_a_bad_set_is_refused_before_any_work(tmp_path, content, message):
    if content is not None:
        (tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(ConfigError, match=rf"(?s)mine\.yaml.*{message}"):
        load_front_end({"phone_set": str(tmp_path / "mine.yaml")})
