"""The `corpus:` section of the config, over its preset. docs/corpus.md explains each key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from emaflow.core.errors import ConfigError, suggest
from emaflow.core.resources import CONFIG

PRESETS = CONFIG / "presets"


@dataclass(frozen=True)
class CorpusSettings:
    """Where a corpus's files are, and how to read them.

    Attributes:
        audio: A folder, a file or a glob pattern under the root, as are the five after it. None is the
            usual place, where the file may also be absent.
        sensors: The name of each sensor to model, and its name in the files; empty for all those in use.
        plane: The files' horizontal and vertical axes.
    """

    root: Path | None = None
    audio: str = "audio"
    ema: str = "ema"
    labels: str | None = None
    prompts: str | None = None
    test_list: str | None = None
    palate: str | None = None
    id_pattern: str | None = None
    exclude: tuple[str, ...] = ()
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


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def corpus_settings(section: Mapping[str, Any]) -> CorpusSettings:
    """Read a section that the schema has passed. A key replaces the preset's whole; null clears it."""
    given = dict(section)
    preset = given.pop("preset", None)
    values = {key: value for key, value in (_preset(preset) | given).items() if value is not None}
    if "root" in values:
        values["root"] = Path(values["root"]).expanduser().absolute()
    if "sensors" in values:
        values["sensors"] = _sensors(values["sensors"])
    for key in values.keys() & {"exclude", "plane", "columns", "silences"}:
        values[key] = tuple(map(str, values[key]))
    try:
        re.compile(values.get("id_pattern", ""))
    except re.error as error:
        raise ConfigError(f"corpus.id_pattern is not a regular expression: {error}.") from error
    return CorpusSettings(**values)


def _preset(name: str | None) -> dict[str, Any]:
    if name is None:
        return {}
    if name not in preset_names():
        raise ConfigError(f"corpus.preset: there is no preset {name!r}. {suggest(name, preset_names())}")
    return dict(yaml.safe_load((PRESETS / f"{name}.yaml").read_text(encoding="utf-8")))


def _sensors(given: list[str | int] | Mapping[str, str | int]) -> dict[str, str]:
    """An articulograph's sensor 7 is Ch7."""
    sources = given.values() if isinstance(given, Mapping) else given
    names = [f"Ch{source}" if isinstance(source, int) else source for source in sources]
    if len(set(names)) < len(names):
        raise ConfigError(f"corpus.sensors names a sensor twice: {', '.join(names)}.")
    return dict(zip(map(str, given) if isinstance(given, Mapping) else names, names, strict=True))
