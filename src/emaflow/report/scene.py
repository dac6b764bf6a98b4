"""What the viewer shows, whether as a page or as a GIF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.formats.audio import SPEECH_RATE_HZ
from emaflow.report.anatomy import Anatomy, find_anatomy
from emaflow.report.outlines import Outline, draw_outlines
from emaflow.report.palette import INK, SERIES

AMPLE_RATE_HZ = 200
MARGIN_MM = 5.0


@dataclass(frozen=True, eq=False)
class Layer:
    """One track and its mouth."""

    name: str
    colour: str
    track: Track
    anatomy: Anatomy
    outlines: list[Outline]

    def points(self, sensor: str) -> Floats:
        """A sensor's (frames, 2) positions, forwards and upwards."""
        return self.track.positions[:, self.anatomy.columns[sensor]] * self.anatomy.facing


@dataclass(frozen=True, eq=False)
class Scene:
    """Tracks on one clock. Points are (forwards, upwards), in mm.

    Attributes:
        bounds: (2, 2), the least and the greatest point to show.
        phones: Each phone's symbol, start and end.
    """

    layers: list[Layer]
    palate: Floats
    bounds: Floats
    start_s: float
    end_s: float
    samples: Floats | None
    phones: list[tuple[str, float, float]]


def build_scene(
    tracks: Mapping[str, Track],
    samples: Floats | None,
    alignment: Transcript | None,
    palate: Floats | None,
    colours: Sequence[str] = (INK, *SERIES),
) -> Scene:
    layers = [_layer(*named, colour) for named, colour in zip(tracks.items(), cycle(colours))]
    roof = np.empty((0, 2)) if palate is None else palate * layers[0].anatomy.facing
    start_s = min(float(track.times[0]) for track in tracks.values())
    end_s = max(float(track.times[-1]) for track in tracks.values())
    if samples is not None:
        start_s, end_s = 0.0, max(end_s, len(samples) / SPEECH_RATE_HZ)
    phones = []
    if alignment is not None and alignment.boundaries is not None:
        edges = alignment.boundaries.tolist()
        phones = list(zip(alignment.phones, edges, edges[1:], strict=False))
    return Scene(layers, roof, _bounds(layers, roof), start_s, max(end_s, start_s + 0.01), samples, phones)


def _layer(name: str, track: Track, colour: str) -> Layer:
    rate_hz = (len(track.times) - 1) / max(float(np.ptp(track.times)), 1e-9)
    step = max(int(rate_hz / AMPLE_RATE_HZ + 0.01), 1)
    thinned = Track(track.times[::step], track.channels, track.positions[::step])
    anatomy = find_anatomy(thinned)
    return Layer(name, colour, thinned, anatomy, draw_outlines(thinned, anatomy))


def _bounds(layers: Sequence[Layer], palate: Floats) -> Floats:
    """Hold the outlines at rest and all but the wildest sensor positions, which are tracking errors."""
    points = [palate]
    for layer in layers:
        anatomy = layer.anatomy
        points += [np.nanquantile(layer.points(sensor), [0.002, 0.998], axis=0) for sensor in anatomy.columns]
        for outline in layer.outlines:
            rest = np.array([anatomy.centres[sensor] for sensor in outline.sensors]) * anatomy.facing
            points.append(outline.weights @ rest + outline.offsets)
    every = np.vstack(points) if any(map(len, points)) else np.zeros((1, 2))
    return np.array([every.min(axis=0) - MARGIN_MM, every.max(axis=0) + MARGIN_MM])
