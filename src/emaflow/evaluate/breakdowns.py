"""Rows of the tables that take one condition apart."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from emaflow.core.arrays import Bools
from emaflow.core.channels import sensor_columns, sensors_of
from emaflow.evaluate.records import Dispersion, Scores
from emaflow.evaluate.rows import Row, mean_r, mean_rmse
from emaflow.evaluate.sums import Pooled, Sums, channel_mean, ratio
from emaflow.features.measures import unit_of

ALL_CHANNELS = "mean"
SOURCES = ("measured", "predicted")


def channel_rows(scores: Scores) -> Iterator[Row]:
    if not scores.utterances:
        return
    speech, whole = scores.pooled, scores.placements.pool(scores.whole)
    columns = {
        "rmse_mm": speech.rmse,
        "nrmse": speech.nrmse(speech),
        "r": speech.r,
        "measured_sd_mm": speech.measured_sd,
        "predicted_sd_mm": speech.predicted_sd,
        "rmse_all_frames_mm": whole.rmse,
        "r_all_frames": whole.r,
        "max_error_mm": np.fmax.reduce(scores.worst, axis=0),
        "mean_baseline_rmse_mm": scores.placements.pool(scores.baseline).rmse,
        "coverage": speech.total.coverage,
    }
    for index, channel in enumerate(scores.channels):
        values = {name: float(values[index]) for name, values in columns.items()}
        yield {"channel": channel, "frames": int(speech.total.frames[index]), **values}


def measure_rows(scores: Scores) -> Iterator[Row]:
    for name, sums in scores.measures.items():
        row = _errors(sums, sums)
        yield {
            "measure": name,
            "unit": unit_of(name),
            "frames": row["frames"],
            "rmse": row["rmse_mm"],
            "nrmse": row["nrmse"],
            "r": row["r"],
            "movement_size": float(sums.movement_size[0]),
            "palate": ("estimated" if scores.palate_estimated else "traced") if name.endswith("CD") else None,
        }


def group_rows(scores: Scores) -> Iterator[Row]:
    for group, values in scores.groups.items():
        for value in sorted(set(values) - {""}):
            yield {"group": group, "value": value, **_part(scores, np.array(values) == value)}


def fold_rows(scores: Scores) -> Iterator[Row]:
    split = scores.condition.split
    for index, fold in enumerate(scores.folds if len(scores.folds) > 1 else ()):
        chosen = np.array(scores.tested_in) == index
        yield {
            "fold": index + 1,
            "group": split.by if fold.held_out else None,
            "held_out": fold.held_out,
            "train_utterances": fold.training_utterances,
            **_part(scores, chosen),
            "ids": ", ".join(compress(scores.utterances, chosen)),
        }


def _part(scores: Scores, chosen: Bools) -> Row:
    """The scores of some of the utterances."""
    sums = scores.placements.pool(scores.speech, chosen)
    return {
        **_movement(sums),
        "nrmse": float(channel_mean(sums.nrmse(sums))),
        "mean_baseline_rmse_mm": mean_rmse(scores.placements.pool(scores.baseline, chosen)),
        "test_utterances": int(chosen.sum()),
        "test_sentences": len(set(compress(scores.sentences, chosen))),
        "frames": int(sums.total.frames.max()),
    }


def _movement(sums: Pooled) -> Row:
    return {
        "rmse_mm": mean_rmse(sums),
        "r": mean_r(sums),
        "movement_size": float(channel_mean(sums.movement_size)),
        "coverage": float(channel_mean(sums.total.coverage)),
    }


def robustness_rows(scores: Scores) -> Iterator[Row]:
    for found in scores.degraded:
        clean = np.array(mean_rmse(scores.degraded[0].sums))
        yield {
            "audio": found.kind,
            **_movement(found.sums),
            "interval_width_mm": float(channel_mean(found.sums.total.interval_width)),
            "rmse_over_clean": float(ratio(np.array(mean_rmse(found.sums)), clean)),
            "mean_baseline_rmse_mm": mean_rmse(found.baseline),
            "test_utterances": found.utterances,
            "warned": found.warned,
            "incomplete": found.refused,
        }


def utterance_rows(scores: Scores) -> Iterator[Row]:
    speech, spread = scores.speech, scores.pooled.parts.measured_sd[scores.placements.numbers]
    columns = {
        "id": scores.utterances,
        "frames": speech.frames.max(axis=1).astype(int).tolist(),
        "rmse_mm": channel_mean(speech.rmse).tolist(),
        "nrmse": channel_mean(ratio(speech.rmse, spread)).tolist(),
        "r": channel_mean(speech.r).tolist(),
        "rmse_all_frames_mm": channel_mean(scores.whole.rmse).tolist(),
        "max_error_mm": np.fmax.reduce(scores.worst, axis=1).tolist(),
        "fold": [index + 1 for index in scores.tested_in],
    }
    for values in zip(*columns.values(), strict=True):
        yield dict(zip(columns, values, strict=True))


def phone_rows(scores: Scores) -> Iterator[Row]:
    for phone in scores.phones:
        yield {
            "phone": phone.phone,
            "phone_class": phone.type,
            **_errors(phone.sums, scores.pooled),
            "in_training": phone.phone not in scores.untrained_phones,
        }


def phone_class_rows(scores: Scores) -> Iterator[Row]:
    for name in scores.phone_types:
        members = [phone for phone in scores.phones if phone.type == name]
        if not members:
            continue
        sums = Pooled(
            Sums(np.sum([phone.sums.parts.values for phone in members], axis=0)), scores.placements.speakers
        )
        untrained = [phone for phone in members if phone.phone in scores.untrained_phones]
        facts = {
            "phones": " ".join(phone.phone for phone in members),
            "untrained_frames": int(sum(phone.sums.total.frames.max() for phone in untrained)),
        }
        yield {"phone_class": name, "channel": ALL_CHANNELS, **_errors(sums, scores.pooled), **facts}
        columns = scores.channels, sums.total.frames, sums.rmse, sums.nrmse(scores.pooled), sums.r
        for channel, frames, rmse, nrmse, r in zip(*columns, strict=True):
            errors = {"frames": int(frames), "rmse_mm": float(rmse), "nrmse": float(nrmse), "r": float(r)}
            yield {"phone_class": name, "channel": channel, **errors, **facts}


def class_means(scores: Scores) -> dict[str, Row]:
    """Each phone class's row that averages the channels."""
    return {row["phone_class"]: row for row in phone_class_rows(scores) if row["channel"] == ALL_CHANNELS}


def _errors(sums: Pooled, whole: Pooled) -> Row:
    """Errors averaged over channels, normalised by the whole test set's standard deviations."""
    return {
        "frames": int(sums.total.frames.max()),
        "rmse_mm": mean_rmse(sums),
        "nrmse": float(channel_mean(sums.nrmse(whole))),
        "r": mean_r(sums),
    }


def iteration_rows(scores: Scores) -> Iterator[Row]:
    for number, sums in enumerate(scores.rounds, start=1):
        yield {"iteration": number, "rmse_mm": mean_rmse(sums), "r": mean_r(sums)}


def duration_rows(scores: Scores) -> Iterator[Row]:
    for error in sorted(scores.durations, key=lambda error: (error.stage != "first", error.group)):
        yield dict(vars(error))


def leaf_rows(scores: Scores) -> Iterator[Row]:
    for stream, leaves in scores.model.leaves.items():
        yield {"stream": stream, "leaves": round(leaves)}


def recognition_rows(scores: Scores) -> Iterator[Row]:
    condition = scores.condition
    if condition.method == "hmm" and (counts := scores.recognition):
        yield {
            "recogniser": condition.recogniser,
            "context": condition.context,
            "split": condition.split.kind,
            "inheritance": condition.inheritance,
            "models": round(scores.model.models),
            "correct_percent": counts.correct_percent,
            "accuracy_percent": counts.accuracy_percent,
            "phones": counts.phones,
            **vars(counts),
        }


def ellipse_rows(scores: Scores) -> Iterator[Row]:
    for phone in scores.phones:
        for placement, found in zip(scores.placements.names, phone.dispersions, strict=True):
            for row in ellipses(found, scores.channels):
                yield {"phone": phone.phone, **row, "placement": placement}


def ellipses(found: Dispersion, channels: tuple[str, ...]) -> Iterator[Row]:
    """Ellipses of one standard deviation around each sensor's mean position at a phone's midpoints."""
    sensors = sensor_columns(channels)
    if found.instances < 2 or not sensors:
        return
    columns = np.array(list(sensors.values()))
    for source, means, covariance in zip(SOURCES, found.means, found.covariances, strict=True):
        variances, axes = np.linalg.eigh(covariance[columns[:, :, None], columns[:, None, :]])
        radii = np.sqrt(np.maximum(variances, 0)).tolist()
        angles = (np.degrees(np.arctan2(axes[:, 1, 1], axes[:, 0, 1])) % 180).tolist()
        for (sensor, (x, y)), (minor, major), angle in zip(sensors.items(), radii, angles, strict=True):
            yield {
                "sensor": sensor,
                "source": source,
                "instances": found.instances,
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
        "faulty EMA": {
            name: f"{', '.join(sensors_of(each))} not scored" for name, each in scores.faulty.items()
        },
        "incomplete": {
            name: f"{lack}, so the training mean stands in" for name, lack in scores.incomplete.items()
        },
        "without oracle": dict.fromkeys(scores.without_oracle, "its durations were predicted"),
        "unaligned in training": dict.fromkeys(scores.model.unaligned, "no path was found"),
        "unaligned in the test": dict.fromkeys(scores.unaligned, "its phones were spread evenly"),
        "unseen phone": {phone: f"backed off to {to}" for phone, to in scores.model.substitutes.items()},
    }
    for problem, items in problems.items():
        for item, detail in items.items():
            yield {"problem": problem, "item": item, "detail": detail}
