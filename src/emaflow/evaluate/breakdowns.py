"""Rows of the tables that take one condition apart."""

from collections.abc import Iterator

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.channels import sensor_columns
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import Row, mean_rmse
from emaflow.evaluate.sums import Sums, channel_mean, ratio

ALL_CHANNELS = "mean"
SOURCES = ("measured", "predicted")


def channel_rows(scores: Scores) -> Iterator[Row]:
    if not scores.utterances:
        return
    speech, whole = scores.speech.total(), scores.whole.total()
    measures = {
        "rmse_mm": speech.rmse,
        "nrmse": speech.nrmse,
        "r": speech.r,
        "measured_sd_mm": speech.measured_sd,
        "predicted_sd_mm": speech.predicted_sd,
        "rmse_all_frames_mm": whole.rmse,
        "r_all_frames": whole.r,
        "max_error_mm": np.fmax.reduce(scores.worst, axis=0),
        "mean_baseline_rmse_mm": scores.baseline.rmse,
        "coverage": np.full(len(scores.channels), np.nan) if scores.coverage is None else scores.coverage,
    }
    for index, channel in enumerate(scores.channels):
        values = {name: float(values[index]) for name, values in measures.items()}
        yield {"channel": channel, "frames": int(speech.frames[index]), **values}


def utterance_rows(scores: Scores) -> Iterator[Row]:
    spread = scores.speech.total().measured_sd
    for index, utterance in enumerate(scores.utterances):
        yield {
            "id": utterance,
            **_errors(scores.speech[index], spread),
            "rmse_all_frames_mm": mean_rmse(scores.whole[index]),
            "max_error_mm": float(np.fmax.reduce(scores.worst[index])),
        }


def phone_rows(scores: Scores) -> Iterator[Row]:
    spread = scores.speech.total().measured_sd
    for phone in scores.phones:
        yield {"phone": phone.phone, "phone_class": phone.type, **_errors(phone.sums, spread)}


def phone_class_rows(scores: Scores) -> Iterator[Row]:
    spread = scores.speech.total().measured_sd
    for name in scores.phone_types:
        members = [phone for phone in scores.phones if phone.type == name]
        if not members:
            continue
        sums = Sums(np.sum([phone.sums.values for phone in members], axis=0))
        phones = " ".join(phone.phone for phone in members)
        yield {"phone_class": name, "channel": ALL_CHANNELS, **_errors(sums, spread), "phones": phones}
        for index, channel in enumerate(scores.channels):
            errors = _errors(sums[[index]], spread[[index]])
            yield {"phone_class": name, "channel": channel, **errors, "phones": phones}


def class_errors(scores: Scores) -> dict[str, float]:
    """Each phone class's RMSE, averaged over channels."""
    return {
        row["phone_class"]: row["rmse_mm"]
        for row in phone_class_rows(scores)
        if row["channel"] == ALL_CHANNELS
    }


def _errors(sums: Sums, spread: Floats) -> Row:
    """Errors averaged over channels, normalised by the whole test set's standard deviations."""
    return {
        "frames": int(sums.frames.max()),
        "rmse_mm": mean_rmse(sums),
        "nrmse": float(channel_mean(ratio(sums.rmse, spread))),
        "r": float(channel_mean(sums.r)),
    }


def iteration_rows(scores: Scores) -> Iterator[Row]:
    if len(scores.rounds.values) > 1:
        for index, sums in enumerate(map(Sums, scores.rounds.values)):
            yield {"iteration": index + 1, "rmse_mm": mean_rmse(sums), "r": float(channel_mean(sums.r))}


def duration_rows(scores: Scores) -> Iterator[Row]:
    for error in sorted(scores.durations, key=lambda error: (error.stage != "first", error.group)):
        yield dict(vars(error))


def leaf_rows(scores: Scores) -> Iterator[Row]:
    for stream, leaves in scores.model.leaves.items():
        yield {"stream": stream, "leaves": round(leaves)}


def recognition_rows(scores: Scores) -> Iterator[Row]:
    if counts := scores.recognition:
        yield {
            "recogniser": scores.condition.recogniser,
            "context": scores.condition.context,
            "split": scores.condition.split.kind,
            "inheritance": scores.condition.inheritance,
            "models": round(scores.model.models),
            "correct_percent": counts.correct_percent,
            "accuracy_percent": counts.accuracy_percent,
            "phones": counts.phones,
            **vars(counts),
            "caveats": ", ".join(scores.condition.caveats),
        }


def ellipse_rows(scores: Scores) -> Iterator[Row]:
    """Ellipses of one standard deviation around each sensor's mean position at a phone's midpoints."""
    sensors = sensor_columns(scores.channels)
    columns = np.array(list(sensors.values()), int).reshape(-1, 2)
    for phone in (phone for phone in scores.phones if phone.instances > 1):
        for source, means, covariance in zip(SOURCES, phone.means, phone.covariances, strict=True):
            variances, axes = np.linalg.eigh(covariance[columns[:, :, None], columns[:, None, :]])
            radii = np.sqrt(np.maximum(variances, 0)).tolist()
            angles = (np.degrees(np.arctan2(axes[:, 1, 1], axes[:, 0, 1])) % 180).tolist()
            for (sensor, (x, y)), (minor, major), angle in zip(sensors.items(), radii, angles, strict=True):
                yield {
                    "phone": phone.phone,
                    "sensor": sensor,
                    "source": source,
                    "instances": phone.instances,
                    "x_mm": float(means[x]),
                    "y_mm": float(means[y]),
                    "major_mm": major,
                    "minor_mm": minor,
                    "angle_deg": angle,
                }


def dendrogram_rows(scores: Scores) -> Iterator[Row]:
    for tree in scores.model.dendrograms:
        clusters = list(tree.phones)
        for step, (left, right, distance, _) in enumerate(tree.linkage.tolist(), start=1):
            sides = {"left": clusters[int(left)], "right": clusters[int(right)]}
            clusters.append(" ".join(sides.values()))
            yield {"group": tree.group, "step": step, **sides, "distance_mm": distance}


def context_class_rows(scores: Scores) -> Iterator[Row]:
    for number, phones in enumerate(scores.model.context_classes, start=1):
        yield {"class": number, "phones": " ".join(phones)}


def problem_rows(scores: Scores) -> Iterator[Row]:
    problems = {
        "not scored": scores.unscored,
        "unaligned in training": dict.fromkeys(scores.model.unaligned, "no path was found"),
        "unaligned in the test": dict.fromkeys(scores.unaligned, "its phones were spread evenly"),
        "unseen phone": {phone: f"backed off to {to}" for phone, to in scores.model.substitutes.items()},
    }
    for problem, items in problems.items():
        for item, detail in items.items():
            yield {"problem": problem, "item": item, "detail": detail}
