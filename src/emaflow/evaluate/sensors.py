"""Which channels make a point in the midsagittal plane."""

from collections.abc import Sequence


def sensor_columns(channels: Sequence[str]) -> dict[str, tuple[int, int]]:
    """For each sensor that has both, the columns of its `_x` and its `_y` channel."""
    return {
        channel[:-2]: (column, channels.index(f"{channel[:-2]}_y"))
        for column, channel in enumerate(channels)
        if channel.endswith("_x") and f"{channel[:-2]}_y" in channels
    }
