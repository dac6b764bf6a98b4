"""The `corpus:` section of the config, over its preset. docs/corpus.md explains each key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from emaflow.core.errors import ConfigError, suggest
from emaflow.core.resources import CONFIG, SCHEMAS
from emaflow.formats.columns import column_names
from emaflow.formats.documents import read_document

PRESETS = CONFIG / "presets"


@dataclass(frozen=True)
class CorpusSettings:
    """Where a corpus's files are, and how to read them.

    Attributes:
        audio: A folder, a file or a glob pattern under the root, as are the six after it. None is the
            usual place, where the file may also be absent.
        sensors: The name of each sensor to model, and its name in the files; empty for all those in use.
        plane: The files' horizontal and vertical axes.
        corrupt: Like `exclude`, but its ids need not be there.
        ema_delay_s: By how much the EMA lags the audio: in all recordings, or by ids and globs.
        from_preset: The keys whose values are the preset's, which may name what a speaker lacks.
    """

    root: Path | None = None
    audio: str = "audio"
    ema: str = "ema"
    labels: str | None = None
    prompts: str | None = None
    test_list: str | None = None
    palate: str | None = None
    recordings: str | None = None
    id_pattern: str | None = None
    exclude: tuple[str, ...] = ()
    corrupt: tuple[str, ...] = ()
    sensors: dict[str, str] = field(default_factory=dict)
    plane: tuple[str, ...] | None = None
    unit: str | None = None
    rate_hz: float | None = None
    columns: tuple[str, ...] | None = None
    missing_value: float | None = None
    audio_channel: int | None = None
    tier: str | int | None = None
    label_times: bool = True
    silences: tuple[str, ...] = ()
    simulated: bool | None = None
    ema_delay_s: float | dict[str, float] = 0.0
    accept: tuple[str, ...] = ()
    name: str | None = None
    from_preset: tuple[str, ...] = ()

    @property
    def left_out(self) -> tuple[str, ...]:
        return self.exclude + self.corrupt


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def corpus_settings(section: Mapping[str, Any]) -> CorpusSettings:
    """Read a section that the schema has passed. A key replaces the preset's whole; null clears it."""
    given = dict(section)
    preset = _preset(given.pop("preset", None))
    values = {key: value for key, value in (preset | given).items() if value is not None}
    if "root" in values:
        values["root"] = Path(values["root"]).expanduser().absolute()
    if "sensors" in values:
        values["sensors"] = _sensors(values["sensors"])
    for key in values.keys() & {"exclude", "corrupt", "plane", "silences", "accept"}:
        values[key] = tuple(map(str, values[key]))
    if "columns" in values:
        values["columns"] = column_names(values["columns"])
    if isinstance(delays := values.get("ema_delay_s"), Mapping):
        values["ema_delay_s"] = {str(entry): delay_s for entry, delay_s in delays.items()}
    try:
        re.compile(values.get("id_pattern", ""))
    except re.error as error:
        raise ConfigError(f"corpus.id_pattern is not a regular expression: {error}.") from error
    return CorpusSettings(**values, from_preset=tuple(sorted(preset.keys() - given.keys())))


def _preset(name: str | Path | None) -> dict[str, Any]:
    """One of emaflow's by its name, or a user's by its path."""
    if name is None:
        return {}
    if name in preset_names():
        return dict(yaml.safe_load((PRESETS / f"{name}.yaml").read_text(encoding="utf-8")))
    if not (path := Path(name).expanduser()).is_file():
        hint = "Check its path." if path.suffix else suggest(str(name), preset_names())
        raise ConfigError(f"corpus.preset: {str(name)!r} is neither a preset nor a file. {hint}")
    return _own_preset(path)


def _own_preset(path: Path) -> dict[str, Any]:
    """The keys of `corpus`, bare or under that heading, so that a corpus's config can serve."""
    import jsonschema  # slow to import

    document = read_document(path)
    keys = document.get("corpus", document)
    schema = yaml.safe_load((SCHEMAS / "corpus.schema.yaml").read_text(encoding="utf-8"))
    for key in keys if isinstance(keys, dict) else ():
        if key not in (valid := schema["properties"].keys() - {"preset"}):
            raise ConfigError(f"{path}: a preset cannot have the key {key!r}. {suggest(str(key), valid)}")
    try:
        jsonschema.validate(keys, schema)
    except jsonschema.ValidationError as error:
        where = ".".join(map(str, error.absolute_path))
        raise ConfigError(f"{path}: {where}: {error.message}. docs/corpus.md lists the keys.") from error
    return {key: value for key, value in keys.items() if key != "root"}


def _sensors(given: list[str | int] | Mapping[str, str | int]) -> dict[str, str]:
    """An articulograph's sensor 7 is Ch7."""
    sources = given.values() if isinstance(given, Mapping) else given
    names = [f"Ch{source}" if isinstance(source, int) else source for source in sources]
    if len(set(names)) < len(names):
        raise ConfigError(f"corpus.sensors names a sensor twice: {', '.join(names)}.")
    return dict(zip(map(str, given) if isinstance(given, Mapping) else names, names, strict=True))
