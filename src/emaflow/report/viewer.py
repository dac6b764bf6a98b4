"""A mouth to watch: a self-contained page, or an animated GIF."""

from base64 import b64encode
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from emaflow.core.arrays import Floats
from emaflow.core.errors import InputError
from emaflow.core.files import write_text
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.formats.audio import SPEECH_RATE_HZ
from emaflow.report.markup import render
from emaflow.report.scene import Layer, Scene, build_scene

LONGEST_S = {".html": 1200, ".htm": 1200, ".gif": 30}


def write_viewer(
    path: Path,
    tracks: Mapping[str, Track],
    *,
    samples: Floats | None = None,
    alignment: Transcript | None = None,
    palate: Floats | None = None,
    title: str = "",
) -> None:
    """Show tracks together, as a page or a GIF by the suffix of `path`. The first is drawn solid.

    Args:
        samples: The sound at 16 kHz. A GIF is silent.
        palate: (points, 2), x and y in the first track's frame.
    """
    suffix = path.suffix.lower()
    if suffix not in LONGEST_S:
        raise InputError(f"{path}: the viewer is a page or an animation. End the name in .html or .gif.")
    for name, track in tracks.items():
        if not np.isfinite(track.positions).any():
            raise InputError(f"{name}: there is no position to show. Check that its sensors were recorded.")
    scene = build_scene(tracks, samples, alignment, palate)
    if (length_s := scene.end_s - scene.start_s) > LONGEST_S[suffix]:
        raise InputError(
            f"{path}: the recording lasts {length_s:.1f} s, and a {suffix} file holds {LONGEST_S[suffix]} s "
            f"at most. Show a shorter part{', or write .html' if suffix == '.gif' else ''}."
        )
    if suffix == ".gif":
        from emaflow.report.animation import write_animation  # the page need not pay for its imports

        write_animation(path, scene, title)
    else:
        write_text(path, render("viewer.html", title=title or ", ".join(tracks), scene=scene_data(scene)))


def scene_data(scene: Scene) -> dict[str, Any]:
    """The scene as web/viewer.js reads it. Long arrays are little-endian float32, in base64."""
    return {
        "start": scene.start_s,
        "end": scene.end_s,
        "bounds": scene.bounds.tolist(),
        "palate": scene.palate.round(2).tolist(),
        "phones": scene.phones,
        "wav": None if scene.samples is None else _wav(scene.samples, scene.end_s),
        "layers": [_layer_data(layer, scene.start_s) for layer in scene.layers],
    }


def _layer_data(layer: Layer, start_s: float) -> dict[str, Any]:
    sensors = list(layer.anatomy.columns)
    return {
        "name": layer.name,
        "colour": layer.colour,
        "visible": True,
        "elapsed": _packed(layer.track.times - start_s),
        "channels": layer.track.channels,
        "columns": [_packed(column) for column in layer.track.positions.T],
        "facing": layer.anatomy.facing.tolist(),
        "sensors": [{"name": name, "columns": columns} for name, columns in layer.anatomy.columns.items()],
        "outlines": [
            {
                "sensors": [sensors.index(sensor) for sensor in outline.sensors],
                "weights": outline.weights.round(6).tolist(),
                "offsets": outline.offsets.round(2).tolist(),
                "fill": outline.fill,
            }
            for outline in layer.outlines
        ],
    }


def _packed(values: Floats) -> str:
    return b64encode(values.astype("<f4").tobytes()).decode()


def _wav(samples: Floats, length_s: float) -> str:
    """The sound is the viewer's clock, so silence makes it as long as the tracks."""
    padded = np.pad(samples, (0, max(int(length_s * SPEECH_RATE_HZ) + 1 - len(samples), 0)))
    file = BytesIO()
    soundfile.write(file, padded / max(np.abs(padded).max(), 1), SPEECH_RATE_HZ, "PCM_16", format="WAV")
    return b64encode(file.getvalue()).decode()
