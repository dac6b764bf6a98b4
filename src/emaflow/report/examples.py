"""The best, median and worst test utterances, ready to play."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from emaflow.core.arrays import Floats
from emaflow.core.transcript import Transcript
from emaflow.evaluate.breakdowns import utterance_rows
from emaflow.evaluate.rows import Row
from emaflow.report.lineup import Lineup, Tested, labelled
from emaflow.report.palette import INK
from emaflow.report.scene import build_scene
from emaflow.report.table import cell
from emaflow.report.viewer import scene_data

MEASURED = "measured EMA"


@dataclass(frozen=True)
class Example:
    kind: str
    id: str
    text: str
    rmse_mm: str
    scene: dict[str, Any]


def choose_utterances(lineup: Lineup) -> dict[str, Row]:
    """By the best condition's error. With fewer than three, some are the same."""
    ordered = sorted(utterance_rows(lineup.best), key=lambda row: row["rmse_mm"])
    return {"Best": ordered[0], "Median": ordered[len(ordered) // 2], "Worst": ordered[-1]}


def make_examples(
    lineup: Lineup, trials: Tested, reference: Mapping[str, Transcript], palate: Floats | None
) -> list[Example]:
    examples = []
    for kind, row in choose_utterances(lineup).items():
        name = row["id"]
        best = trials[lineup.best][name]
        tracks = {MEASURED: best.measured} | {
            labelled(scores): trials[scores][name].predicted for scores in trials
        }
        alignment = reference.get(name) or best.prediction.alignment
        scene = build_scene(
            tracks, best.recording.samples(), alignment, palate, (INK, *lineup.featured.values())
        )
        data = scene_data(scene)
        for layer in data["layers"][1:]:
            layer["visible"] = layer["name"] == labelled(lineup.best)
        examples.append(Example(kind, name, best.recording.text or "", cell(row, "rmse_mm"), data))
    return examples
