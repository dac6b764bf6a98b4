"""MATLAB files: the MVIEW struct array of HPRC and USC-TIMIT, or one bare matrix."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from emaflow.core.arrays import Array, Singles
from emaflow.formats.measurement import Measurement, position_names
from emaflow.formats.reading import FileError, read_bytes
from emaflow.formats.segments import Segment

AUDIO = "AUDIO"
Element = dict[str, Any]


def is_matlab(content: bytes) -> bool:
    return content.startswith(b"MATLAB ")


def read_positions(path: Path) -> Measurement:
    """The first three columns of each sensor are its x, y and z, whatever directions they stand for."""
    variable = _variable(path)
    if isinstance(variable, np.ndarray):
        return Measurement("MATLAB matrix", None, variable.astype(np.float64))
    signals = {name: np.asarray(element["SIGNAL"]) for name, element in variable.items() if name != AUDIO}
    sensors = [name for name, signal in signals.items() if signal.ndim == 2 and signal.shape[1] >= 2]
    if not sensors:
        raise FileError(
            path, "is an MVIEW file without sensors", "Check that corpus.ema names the EMA files."
        )
    rates = [_rate(path, variable[name]) for name in sensors]
    if np.ptp(rates) > 1e-6 * rates[0]:
        raise FileError(path, f"has sensors sampled at {min(rates):g} Hz and at {max(rates):g} Hz")
    frames = min(len(signals[name]) for name in sensors)
    axes = "xyz"[: min(signals[name].shape[1] for name in sensors)]
    values = np.hstack([signals[name][:frames, : len(axes)] for name in sensors]).astype(np.float64)
    return Measurement(
        "MVIEW file", position_names(sensors, axes), values, np.arange(frames) / rates[0], "mm"
    )


def read_sound(path: Path) -> tuple[Singles, float]:
    """(samples, channels) with full scale at 1, and the rate."""
    audio = _audio(path)
    signal = np.atleast_1d(audio["SIGNAL"])
    full_scale = np.iinfo(signal.dtype).max + 1 if signal.dtype.kind == "i" else 1
    return np.column_stack([signal / full_scale]).astype(np.float32), _rate(path, audio)


def read_phones(path: Path) -> list[Segment]:
    phones = _audio(path).get("PHONES", [])
    try:
        return [
            Segment(
                _text(phone["LABEL"]), f"phone {number}", (float(phone["OFFS"][0]), float(phone["OFFS"][1]))
            )
            for number, phone in enumerate([phones] if isinstance(phones, dict) else phones, 1)
        ]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise FileError(path, "has PHONES that lack a LABEL or two OFFS") from error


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


def _variable(path: Path) -> Array | dict[str, Element]:
    """The file's only variable: a matrix, or MVIEW elements by name."""
    from scipy.io import loadmat  # slow to import

    content = read_bytes(path)
    try:
        variables = loadmat(io.BytesIO(content), simplify_cells=True)
    except NotImplementedError as error:
        raise FileError(path, "is in MATLAB's v7.3 format", "Save it again with save(..., '-v7').") from error
    except Exception as error:  # scipy raises errors of many kinds on a damaged file
        raise FileError(path, f"is a damaged MATLAB file ({error})") from error
    found = [value for name, value in variables.items() if not name.startswith("__")]
    if len(found) == 1:
        if isinstance(found[0], np.ndarray) and found[0].ndim == 2 and found[0].dtype.kind in "fiu":
            return found[0]
        elements = found[0] if isinstance(found[0], list) else found
        if all(isinstance(item, dict) and {"NAME", "SRATE", "SIGNAL"} <= item.keys() for item in elements):
            names = [_text(element["NAME"]) for element in elements]
            return {
                AUDIO if name.upper() == AUDIO else name: item
                for name, item in zip(names, elements, strict=True)
            }
    raise FileError(
        path,
        "is not a MATLAB file with a single matrix or MVIEW struct array",
        "Save the positions alone, as frames by columns.",
    )
