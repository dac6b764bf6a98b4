"""A mouth to watch: a self-contained page, or an animated GIF."""

import logging
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from emaflow.core.arrays import Array, Floats
from emaflow.core.channels import sensor_columns
from emaflow.core.errors import InputError
from emaflow.core.files import write_text
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.features.measures import Anatomy, unit_of
from emaflow.formats.audio import SPEECH_RATE_HZ
from emaflow.report.lanes import GROUPS
from emaflow.report.markup import render
from emaflow.report.outlines import Points
from emaflow.report.scene import LABEL_MM, Layer, Scene, build_scene
from emaflow.report.words import Span

LONGEST_S = {".html": 1200, ".htm": 1200, ".gif": 30}
STEPS = {"mm": 0.01, "mm/s": 0.2}
MOST_STEPS = 2**15 - 1

log = logging.getLogger(__name__)


def write_viewer(
    path: Path,
    tracks: Mapping[str, Track],
    *,
    samples: Floats | None = None,
    alignment: Transcript | None = None,
    words: Sequence[Span] = (),
    text: str = "",
    palate: Floats | None = None,
    anatomy: Anatomy | None = None,
    title: str = "",
) -> None:
    """Show tracks together, as a page or a GIF by the suffix of `path`. The head follows the first.

    Args:
        tracks: By the names to show. Channels CHANNEL_low and CHANNEL_high are drawn as CHANNEL's interval.
        samples: The sound at 16 kHz. A GIF is silent.
        words: Each word, with its start and end in seconds.
        text: Instead of `words`, what was said, for an alignment with linguistic contexts.
        palate: (points, 2), x and y in the first track's frame.
        anatomy: The speaker's, palate included. Without it, the first track gives one.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in LONGEST_S:
        raise InputError(f"{path}: the viewer is a page or an animation. End the name in .html or .gif.")
    if not tracks:
        raise InputError(f"{path}: there is no track to show. Give at least one.")
    for name, track in tracks.items():
        if not np.isfinite(track.positions).any():
            raise InputError(f"{name}: there is no position to show. Check that its sensors were recorded.")
    scene = build_scene(tracks, samples, alignment, anatomy=anatomy, palate=palate, words=words, text=text)
    if (length_s := scene.end_s - scene.start_s) > LONGEST_S[suffix]:
        raise InputError(
            f"{path}: the recording lasts {length_s:.1f} s, and a {suffix} file holds {LONGEST_S[suffix]} s "
            f"at most. Show a shorter part{', or write .html' if suffix == '.gif' else ''}."
        )
    for warning in scene.warnings:
        log.warning("%s", warning)
    if suffix == ".gif":
        from emaflow.report.animation import write_animation  # the page need not pay for its imports

        write_animation(path, scene, title)
    else:
        write_text(path, render("viewer.html", title=title or ", ".join(tracks), scene=scene_data(scene)))


def scene_data(scene: Scene) -> dict[str, Any]:
    """The scene as web/viewer.js reads it. Points are in the picture's own axes: rightwards and downwards."""
    meanings = {
        name: words for layer in scene.layers for name, words in layer.anatomy.sensors.meanings.items()
    }
    return {
        "start": scene.start_s,
        "end": scene.end_s,
        "bounds": _drawn(scene.bounds[::-1]),
        "ticks": [[(-place, text) for place, text in scene.ticks(axis)] for axis in (0, 1)],
        "labelSize": LABEL_MM,
        "sensors": [
            {"name": name, "meaning": meanings.get(name, ""), "label": _drawn(np.array(place))}
            for name, place in scene.labels.items()
        ],
        "lanes": [asdict(lane) for lane in scene.lanes],
        "groups": [group for group in GROUPS.values() if any(lane.group == group for lane in scene.lanes)],
        "phones": scene.phones,
        "words": [(word, float(start), float(end)) for word, start, end in scene.words],
        "warnings": scene.warnings,
        "wav": None if scene.samples is None else _wav(scene.samples, scene.end_s),
        "layers": [_layer_data(layer, scene.start_s) for layer in scene.layers],
    }


def _layer_data(layer: Layer, start_s: float) -> dict[str, Any]:
    track, moves = layer.track, layer.movement.any(axis=0)
    return {
        "name": layer.name,
        "colour": layer.colour,
        "visible": True,
        "elapsed": _base64((track.times - start_s).astype("<f4")),
        "columns": [
            (name, _packed(column, unit_of(name)))
            for name, column in zip(track.channels, track.positions.T, strict=True)
        ],
        "sensors": list(sensor_columns(track.channels)),
        "signs": (-layer.anatomy.sensors.facing).tolist(),
        "movement": [[_packed(-part.real), _packed(-part.imag)] for part in layer.movement.T[moves]],
        "palate": _drawn(layer.palate),
        "palateEstimated": layer.anatomy.palate_estimated,
        "outlines": [
            vars(outline)
            | {"rest": _drawn(outline.rest), "weights": outline.weights[:, moves].round(4).tolist()}
            for outline in layer.head.outlines
        ],
    }


def _drawn(points: Points) -> list[Any]:
    """With the lips on the left and the palate on top."""
    return np.stack([-points.real, -points.imag], axis=-1).round(2).tolist()


def _packed(values: Floats, unit: str = "mm") -> dict[str, Any]:
    """As 16-bit steps from the median. The last step each way is off the scale, and one lower is a gap."""
    finite = values[np.isfinite(values)]
    middle = round(float(np.median(finite)), 2) if len(finite) else 0.0
    steps = ((values - middle) / STEPS[unit]).round().clip(-MOST_STEPS, MOST_STEPS)
    counts = np.nan_to_num(steps, nan=-MOST_STEPS - 1).astype("<i2")
    return {"middle": middle, "step": STEPS[unit], "counts": _base64(counts)}


def _base64(values: Array) -> str:
    return b64encode(values.tobytes()).decode()


def _wav(samples: Floats, length_s: float) -> str:
    """The sound is the viewer's clock, so silence makes it as long as the tracks."""
    padded = np.pad(samples, (0, max(int(length_s * SPEECH_RATE_HZ) + 1 - len(samples), 0)))
    file = BytesIO()
    soundfile.write(file, padded / max(np.abs(padded).max(), 1), SPEECH_RATE_HZ, "PCM_16", format="WAV")
    return b64encode(file.getvalue()).decode()
