"""What the viewer shows, whether as a page or as a GIF. Points are forwards + upwards * 1j, in mm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.channels import sensor_columns
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.features.measures import Anatomy, fit_anatomy, with_measures
from emaflow.formats.audio import SPEECH_RATE_HZ
from emaflow.report.head import Head
from emaflow.report.lanes import Lane, build_lanes, tame_range
from emaflow.report.outlines import Points, as_points
from emaflow.report.palette import colours_of
from emaflow.report.words import Span, words_of

AMPLE_RATE_HZ = 200
MOST_FRAMES = 125_000
MARGIN_MM = 4.0
SAME_PLACEMENT_MM = 20.0
WILD_MM = 45.0
LABEL_MM = 4.4  # the tallest that a label's letters may be
LENGTHS_AGREE_S = 0.25


@dataclass(frozen=True, eq=False)
class Layer:
    """One track and its head.

    Attributes:
        track: With its measures.
        movement: (frames, articulators), which moves the head's outlines.
        reach: For each sensor that was measured, the least and the greatest corner of its tame positions.
    """

    name: str
    colour: str
    track: Track
    anatomy: Anatomy
    head: Head
    movement: Points
    reach: dict[str, Points]

    @property
    def palate(self) -> Points:
        palate = self.anatomy.palate
        return as_points(np.empty((0, 2)) if palate is None else palate, self.anatomy.sensors.facing)


@dataclass(frozen=True, eq=False)
class Scene:
    """Tracks on one clock.

    Attributes:
        bounds: The least and the greatest corner of the picture.
        labels: Where each sensor's name stands.
    """

    layers: list[Layer]
    lanes: list[Lane]
    bounds: Points
    labels: dict[str, complex]
    start_s: float
    end_s: float
    samples: Floats | None
    phones: list[Span]
    words: list[Span]
    warnings: list[str]

    def ticks(self, axis: int) -> list[tuple[float, str]]:
        """Each tick's place along an axis of the picture, and its value in the first track's coordinates."""
        low, high = (self.bounds.real, self.bounds.imag)[axis]
        step = next((step for step in (5, 10, 20, 50, 100) if high - low < 9 * step), 500)
        sign = self.layers[0].anatomy.sensors.facing[axis]
        places = np.arange(np.ceil(low / step + 0.2), np.floor(high / step - 0.2) + 1) * step
        return [(float(place), f"{place * sign + 0:g}".replace("-", "−")) for place in places]


def build_scene(
    tracks: Mapping[str, Track],
    samples: Floats | None = None,
    alignment: Transcript | None = None,
    *,
    anatomy: Anatomy | None = None,
    palate: Floats | None = None,
    colours: Mapping[str, str] | None = None,
    words: Sequence[Span] = (),
    text: str = "",
) -> Scene:
    """Without `anatomy`, the head is fitted to the first track and `palate`."""
    layers: list[Layer] = []
    colours = colours_of(tracks) | dict(colours or {})
    for name, whole in tracks.items():
        track = _thinned(whole)
        anatomy = anatomy or fit_anatomy([track], palate)
        layers.append(_layer(name, colours[name], track, anatomy))
    start_s = min(float(track.times[0]) for track in tracks.values())
    end_s = max(float(track.times[-1]) for track in tracks.values())
    warnings = []
    if samples is not None:
        warnings = _length_warnings(tracks, len(samples) / SPEECH_RATE_HZ)
        start_s, end_s = 0.0, max(end_s, len(samples) / SPEECH_RATE_HZ)
    phones = []
    if alignment is not None and alignment.boundaries is not None:
        edges = alignment.boundaries.tolist()
        phones = list(zip(alignment.phones, edges, edges[1:], strict=False))
        words = words or words_of(alignment, text)
    labels = _place_labels(layers)
    return Scene(
        layers,
        build_lanes([layer.track for layer in layers], layers[0].anatomy),
        _bounds(layers, labels),
        labels,
        start_s,
        max(end_s, start_s + 0.01),
        samples,
        phones,
        list(words),
        warnings,
    )


def _thinned(track: Track) -> Track:
    rate_hz = (len(track.times) - 1) / max(float(np.ptp(track.times)), 1e-9)
    step = max(int(rate_hz / AMPLE_RATE_HZ + 0.01), 1 + len(track.times) // MOST_FRAMES)
    return Track(track.times[::step], track.channels, track.positions[::step])


def _layer(name: str, colour: str, track: Track, anatomy: Anatomy) -> Layer:
    own = fit_anatomy([track])
    shifts = [
        np.hypot(*(xy - anatomy.medians[name])) for name, xy in own.medians.items() if name in anatomy.medians
    ]
    if not shifts or np.median(shifts) > SAME_PLACEMENT_MM:
        anatomy = own  # of another speaker, or in other coordinates
    paths, reach = {}, {}
    for sensor, pair in sensor_columns(track.channels).items():
        if sensor in own.medians:
            pairs, facing = track.positions[:, pair], anatomy.sensors.facing
            is_tame = np.hypot(*(pairs - own.medians[sensor]).T) < WILD_MM
            paths[sensor] = np.where(is_tame, as_points(pairs, facing), np.nan)
            forwards, upwards = (np.array(tame_range(column)) for column in (pairs * facing).T)
            reach[sensor] = forwards + 1j * upwards
    head = Head(anatomy)
    movement = head.movement(track.times, paths)
    return Layer(name, colour, with_measures(track, anatomy), anatomy, head, movement, reach)


def _length_warnings(tracks: Mapping[str, Track], sound_s: float) -> list[str]:
    unlike = [
        f"{name} lasts {track.times[-1]:.2f} s"
        for name, track in tracks.items()
        if abs(track.times[-1] - sound_s) > LENGTHS_AGREE_S
    ]
    remedy = "They may be out of step: check that they are of the same recording."
    return [f"The sound lasts {sound_s:.2f} s, but {' and '.join(unlike)}. {remedy}"] if unlike else []


def _place_labels(layers: Sequence[Layer]) -> dict[str, complex]:
    """Each name stands still, clear of where any sensor goes and of the other names."""
    boxes: dict[str, Points] = {}
    for layer in layers:
        boxes |= {name: _box([*boxes.get(name, []), *corners]) for name, corners in layer.reach.items()}
    sensors = layers[0].anatomy.sensors
    taken, labels = list(boxes.values()), {}
    for name in dict.fromkeys(name for name in (*sensors.tongue, *boxes) if name in boxes):
        box = boxes[name]
        half = complex(0.33 * LABEL_MM * len(name) + 2.5, LABEL_MM / 2 + 2.5)
        place, step = complex(box.mean()), 1 - 0.3j if name in (sensors.upper_lip, sensors.lower_lip) else -1j
        while any(_overlap(place + np.array([-half, half]), other) for other in taken):
            place += step
        taken.append(place + np.array([-half, half]))
        labels[name] = place
    return labels


def _bounds(layers: Sequence[Layer], labels: Mapping[str, complex]) -> Points:
    points = [
        place + side * 0.33 * LABEL_MM * len(name) for name, place in labels.items() for side in (-1, 1)
    ]
    for layer in layers:
        points += [*layer.head.extent, *layer.palate, *(end for ends in layer.reach.values() for end in ends)]
    return _box(points or [0j]) + np.array([-1, 1]) * MARGIN_MM * (1 + 1j)


def _box(points: Sequence[complex]) -> Points:
    forwards, upwards = np.real(points), np.imag(points)
    return np.array([forwards.min() + 1j * upwards.min(), forwards.max() + 1j * upwards.max()])


def _overlap(one: Points, other: Points) -> bool:
    gaps = np.array([one[0] - other[1], other[0] - one[1]])
    return bool(gaps.real.max() < 0 and gaps.imag.max() < 0)
