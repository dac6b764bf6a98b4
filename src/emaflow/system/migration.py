"""Model format 1 as format 2. Fields that format 1 lacks have defaults that keep its predictions."""

from typing import Any

_RENAMED = {
    "timer": "aligner",
    "aligner.sounds": "acoustic_model",
    "aligner.lengths": "duration_prior",
    "network.hearing": "normaliser",
    "network.pacing": "duration_model",
}


def from_format_1(model: dict[str, Any]) -> dict[str, Any]:
    for path, name in _RENAMED.items():
        parent, _, old = path.rpartition(".")
        if record := model[parent] if parent else model:
            record[name] = record.pop(old)
    return model
