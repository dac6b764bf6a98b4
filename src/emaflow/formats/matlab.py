"""MATLAB files: the MVIEW struct array of HPRC and USC-TIMIT, or one bare matrix."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from emaflow.core.arrays import Array
from emaflow.formats import matlab_hdf5
from emaflow.formats.measurement import Measurement, position_names, position_of
from emaflow.formats.reading import FileError, read_bytes, read_head
from emaflow.formats.segments import Segment

AUDIO = "AUDIO"
OUR_HEADER = b"MATLAB 5.0 MAT-file, written by emaflow"
Element = dict[str, Any]


def is_matlab(content: bytes) -> bool:
    return content.startswith(b"MATLAB ")


def read_positions(path: Path) -> Measurement:
    """The first three columns of each sensor are its x, y and z, whatever directions they stand for."""
    variable = _variable(path)
    if isinstance(variable, np.ndarray):
        return Measurement("MATLAB matrix", None, variable.astype(np.float64))
    signals = {name: np.asarray(element["SIGNAL"]) for name, element in variable.items() if name != AUDIO}
    sensors = [name for name, signal in signals.items() if _is_matrix(signal)]
    if not sensors:
        raise FileError(
            path, "is an MVIEW file without sensors", "Check that corpus.ema names the EMA files."
        )
    rates = [_rate(path, variable[name]) for name in sensors]
    if np.ptp(rates) > 1e-6 * rates[0]:
        raise FileError(path, f"has sensors sampled at {min(rates):g} Hz and at {max(rates):g} Hz")
    frames = min(len(signals[name]) for name in sensors)
    axes = "xyz"[: min(signals[name].shape[1] for name in sensors)]
    beside = [name for name, signal in signals.items() if signal.shape == (frames,) and not position_of(name)]
    beside = [name for name in beside if signals[name].dtype.kind in "fiu"]
    columns = [signals[name][:frames, : len(axes)] for name in sensors] + [signals[name] for name in beside]
    names, values = (*position_names(sensors, axes), *beside), np.column_stack(columns).astype(np.float64)
    times, is_ours = np.arange(frames) / rates[0], read_head(path).startswith(OUR_HEADER)
    return Measurement("MVIEW file", names, values, times, "mm", is_ours)


def has_sound(path: Path) -> bool:
    with suppress(FileError):
        return is_matlab(read_head(path)) and bool(_audio(path))
    return False


def read_sound(path: Path) -> tuple[Array, float]:
    audio = _audio(path)
    return np.atleast_1d(audio["SIGNAL"]), _rate(path, audio)


def read_segments(path: Path, field: str = "PHONES") -> list[Segment]:
    labels = _audio(path).get(field, [])
    try:
        return [
            Segment(
                _text(label["LABEL"]), f"label {number}", (float(label["OFFS"][0]), float(label["OFFS"][1]))
            )
            for number, label in enumerate([labels] if isinstance(labels, dict) else labels, 1)
        ]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise FileError(path, f"has {field} that lack a LABEL or two OFFS") from error


def read_sentence(path: Path) -> str:
    return _text(_audio(path).get("SENTENCE"))


def _text(value: object) -> str:
    """MATLAB's empty string arrives as an empty array."""
    return value.strip() if isinstance(value, str) else ""


def _rate(path: Path, element: Element) -> float:
    rate = element["SRATE"]
    if not (np.isscalar(rate) and np.isreal(rate) and 0 < rate < np.inf):  # type: ignore[operator]
        raise FileError(path, f"gives {element['NAME']} no valid SRATE")
    return float(element["SRATE"])


def _audio(path: Path) -> Element:
    variable = _variable(path)
    if isinstance(variable, np.ndarray) or AUDIO not in variable:
        raise FileError(path, "is a MATLAB file without an AUDIO element", "Give the sound file instead.")
    return variable[AUDIO]


def _is_matrix(value: object) -> bool:
    return (
        isinstance(value, np.ndarray)
        and value.ndim == 2
        and min(value.shape) > 1
        and value.dtype.kind in "fiu"
    )


def _variable(path: Path) -> Array | dict[str, Element]:
    """The file's only MVIEW struct array, as elements by name, or else its only matrix."""
    variables = _variables(path)
    arrays = {
        name: elements
        for name, value in variables.items()
        if (elements := value if isinstance(value, list) else [value])
        and all(isinstance(item, dict) and {"NAME", "SRATE", "SIGNAL"} <= item.keys() for item in elements)
    }
    found = arrays or {name: value for name, value in variables.items() if _is_matrix(value)}
    if len(found) != 1:
        raise FileError(
            path,
            f"holds {', '.join(variables) or 'nothing'}, not a single matrix or MVIEW struct array",
            "Save the positions alone, as frames by columns.",
        )
    [variable] = found.values()
    if isinstance(variable, np.ndarray):
        return variable
    names = [_text(element["NAME"]) for element in variable]
    return {
        AUDIO if name.upper() == AUDIO else name: item for name, item in zip(names, variable, strict=True)
    }


def _variables(path: Path) -> dict[str, Any]:
    content = read_bytes(path)
    try:
        if content.startswith(matlab_hdf5.MAGIC, matlab_hdf5.HEADER_BYTES):
            return matlab_hdf5.read_variables(content)
        from scipy.io import loadmat  # slow to import

        variables = loadmat(io.BytesIO(content), simplify_cells=True)
    except Exception as error:  # both libraries raise errors of many kinds on a damaged file
        raise FileError(path, f"is a damaged MATLAB file ({error})") from error
    return {name: value for name, value in variables.items() if not name.startswith("__")}
