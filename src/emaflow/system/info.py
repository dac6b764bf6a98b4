"""What a model is, as plain values."""

from pathlib import PurePath
from typing import Any

from emaflow.core.channels import sensors_of
from emaflow.core.conditions import settings_in_effect
from emaflow.system.model import Model


def describe(model: Model) -> dict[str, Any]:
    """What a model of format 1 does not record is None."""
    settings, origin = settings_in_effect(model.condition, model.condition), model.provenance
    for key in settings.keys() & {"adapt_from", "encoder"}:
        if PurePath(settings[key] or "").is_absolute():
            settings[key] = PurePath(settings[key]).name
    return {
        "condition": settings.pop("name"),
        "corpus": origin and origin.corpus,
        "corpus_digest": origin and origin.corpus_digest,
        "simulated": model.simulated,
        "speakers": list(model.space.speakers),
        "sessions": [name for name, own in model.space.maps.items() if name != own.speaker],
        "sensors": sensors_of(model.channels),
        "plane": origin and list(origin.plane),
        "recordings": origin and origin.recordings,
        "minutes": origin and round(origin.minutes, 1),
        "engine": model.engine,
        "version": model.emaflow_version,
        "settings": settings,
        "scores": dict(origin.scores) if origin else {},
    }
