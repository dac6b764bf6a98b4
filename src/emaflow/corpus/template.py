"""The commented config that `emaflow init` writes. What the files do not settle is marked TO DO."""

from collections.abc import Iterator
from pathlib import Path

from emaflow.corpus.discovery import Listing, files_under, label_kind, list_files
from emaflow.corpus.ema_template import ema_lines, quoted
from emaflow.corpus.findings import some
from emaflow.corpus.layout import TRIED_FILES, Place, find_places, find_preset, tiers_of
from emaflow.corpus.naming import guess_naming
from emaflow.corpus.settings import CorpusSettings, corpus_settings
from emaflow.formats.textgrid import phone_tiers


def config_template(root: Path) -> str:
    root = root.expanduser().absolute()
    preset = find_preset(root)
    places = {} if preset else find_places(root)
    likeliest = {role: found[0].pattern for role, found in places.items() if found}
    settings = corpus_settings({"root": root, **preset, **likeliest})
    listing = list_files(settings)
    corpus = [f"root: {quoted(root)}"]
    if preset:
        corpus += [*_preset(preset, settings), *_speakers(listing)]
    else:
        corpus += [line for role, found in places.items() for line in _place(role, found)]
        corpus += [*_prompts(listing), *_speakers(listing), *_naming(listing)]
        corpus += [*ema_lines(listing, settings), *_tier(listing)]
    if not listing.test_lists:
        corpus.append(
            "# test_list: test.txt  # ids to test on; without a list, a tenth of the sentences is drawn"
        )
    corpus.append("exclude: []  # ids, or patterns such as 'calibration*', to leave out")
    has_phones = label_kind(settings, listing) != "none" or any(
        line.startswith('prompts: "') for line in corpus
    )
    lines = [
        "# Settle each TO DO, then check the corpus: emaflow check --config THIS_FILE",
        "# docs/corpus.md explains each key.",
        "corpus:",
        *(f"  {' '.join(line.splitlines())}" for line in corpus),
        "",
        "out: results",
        f"run: [{'text-best, both-best, ' * has_phones}audio-best]  # the conditions to train and test",
        "engine: auto  # hts if its programs are found, and else builtin",
    ]
    return "\n".join(lines) + "\n"


def _preset(keys: dict[str, object], settings: CorpusSettings) -> Iterator[str]:
    yield f"preset: {keys['preset']}  # sets the places, unit, plane and sensors"
    sensors = ", ".join(map(quoted, settings.sensors))
    yield (
        f"sensors: [{sensors}]  # the preset's others are not measured here"
        if "sensors" in keys
        else f"# sensors: [{sensors}]"
    )
    yield from (f"{key}: none  # not found where the preset has it" for key in keys if keys[key] == "none")


def _place(role: str, places: list[Place]) -> Iterator[str]:
    if len(places) == 1:
        yield f"{role}: {quoted(places[0].pattern)}"
    elif places:
        yield f"# TO DO: {len(places)} places could be the {role}. Keep one; the likeliest is first."
        yield from (f"# {role}: {quoted(place.pattern)}  # {place.evidence}" for place in places)
    elif role != "labels":
        yield f"# {role}: FOLDER  # TO DO: none found. The files of one recording must share their name."


def _prompts(listing: Listing) -> Iterator[str]:
    if not (listing.labels or listing.label_tables or listing.prompts):
        yield "# Without labels or prompts (an id, a tab and the text), models predict from audio alone."
        yield "# labels: FOLDER"
        named = [path for path in files_under(listing.root) if "prompt" in path.name.lower()]
        yield (
            f"prompts: {quoted(named[0].relative_to(listing.root))}" if len(named) == 1 else "# prompts: FILE"
        )


def _speakers(listing: Listing) -> Iterator[str]:
    if len(speakers := list(listing.speakers)) > 1:
        yield f"# There are {len(speakers)} speakers: {some(speakers, 12)}. One model learns from them all."
        yield "# If some are one person, say so in recordings.tsv. To leave one out, list it under exclude."


def _naming(listing: Listing) -> Iterator[str]:
    ema = {name: paths[0] for name, paths in listing.ema.items()}
    if naming := guess_naming(ema, has_speakers=bool(listing.speakers)):
        if speakers := naming.groups.get("speaker"):
            yield f"# There seem to be {len(speakers)} speakers, as the sensors sit elsewhere for each."
        yield "# The ids have parts. `sentence` marks repetitions; any other name is a group to score by."
        yield from (f"#   {group}: {some(values, 8)}" for group, values in naming.groups.items())
        pattern = naming.pattern.replace("'", "''")
        yield f"# id_pattern: '{pattern}'  # TO DO: rename or remove groups that are wrong"


def _tier(listing: Listing) -> Iterator[str]:
    tiers = next(
        filter(None, (tiers_of(paths[0]) for paths in list(listing.labels.values())[:TRIED_FILES])), []
    )
    names = ", ".join(map(quoted, tiers))
    if len(named := phone_tiers(tiers)) == 1:
        yield f"tier: {quoted(named[0])}  # of {names}"
    elif tiers:
        yield f"# tier: {quoted(tiers[-1])}  # TO DO: the phone tier, of {names}"
