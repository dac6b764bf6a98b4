"""What a column of a track holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Channel:
    """One axis of one sensor. Its name in a track is SENSOR_AXIS, such as T1_x."""

    sensor: str
    axis: str

    @property
    def name(self) -> str:
        return f"{self.sensor}_{self.axis}"

    @staticmethod
    def named(name: str) -> "Channel":
        sensor, _, axis = name.rpartition("_")
        return Channel(sensor, axis)


def sensors_of(channels: Iterable[str]) -> list[str]:
    """The sensors behind some channels, each once and in order."""
    return list(dict.fromkeys(Channel.named(name).sensor for name in channels))


def sensor_columns(channels: Sequence[str]) -> dict[str, tuple[int, int]]:
    """For each sensor that has both, the columns of its x and its y channel."""
    column = {Channel.named(name): number for number, name in enumerate(channels)}
    return {
        channel.sensor: (number, column[upright])
        for channel, number in column.items()
        if channel.axis == "x" and (upright := Channel(channel.sensor, "y")) in column
    }
