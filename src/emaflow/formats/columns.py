"""The setting `columns`, which names the columns of files that have no header."""

from collections.abc import Mapping, Sequence
from typing import Any

Block = Mapping[str, Any]


def column_names(given: Block | Sequence[str | Block]) -> tuple[str, ...]:
    """Spell out each `{sensors, values}`. A number of sensors stands for Ch1, Ch2 and so on."""
    names: list[str] = []
    for item in [given] if isinstance(given, Mapping) else given:
        if isinstance(item, Mapping):
            sensors = item["sensors"]
            if isinstance(sensors, int):
                sensors = [f"Ch{number}" for number in range(1, sensors + 1)]
            names += [f"{sensor}_{value}" for sensor in sensors for value in item["values"]]
        else:
            names.append(item)
    return tuple(names)
