"""Rows of the tables that compare whole conditions. NaN and None mark a value that does not exist."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from emaflow.core.conditions import Condition
from emaflow.evaluate import significance
from emaflow.evaluate.records import Scores
from emaflow.evaluate.significance import interval, paired_t_test, resample, sentence_sums
from emaflow.evaluate.sums import Pooled, Sums, channel_mean

Row = dict[str, Any]
FAR_OFF = 2.0  # times the error of the training mean


def mean_rmse(sums: Sums | Pooled) -> float:
    return float(channel_mean(sums.rmse))


def mean_r(sums: Sums | Pooled) -> float:
    return float(channel_mean(sums.r))


def headline(scores: Scores) -> Row:
    resampled = resample(scores)
    (rmse_low, rmse_high), (r_low, r_high) = interval(resampled.rmse), interval(resampled.r)
    return {
        "rmse_mm": mean_rmse(scores.pooled),
        "r": mean_r(scores.pooled),
        "rmse_low_mm": rmse_low,
        "rmse_high_mm": rmse_high,
        "r_low": r_low,
        "r_high": r_high,
    }


@lru_cache(maxsize=256)
def summary_row(scores: Scores) -> Row:
    speech, whole = scores.pooled, scores.placements.pool(scores.whole)
    trained = scores.condition.method != "external"
    return {
        "condition": scores.name,
        "engine": scores.engine,
        **headline(scores),
        "nrmse": float(channel_mean(speech.nrmse(speech))),
        "rmse_all_frames_mm": mean_rmse(whole),
        "r_all_frames": mean_r(whole),
        "max_error_mm": float(np.fmax.reduce(scores.worst, axis=None, initial=np.nan)),
        "movement_size": float(channel_mean(speech.movement_size)),
        "mean_baseline_rmse_mm": mean_rmse(scores.placements.pool(scores.baseline)),
        "coverage": float(channel_mean(speech.total.coverage)),
        "caveats": ", ".join(scores.caveats),
        "simulated": scores.simulated,
        "train_utterances": round(scores.model.training_utterances) if trained else None,
        "test_utterances": len(scores.utterances),
        "test_sentences": len(set(scores.sentences)),
        "unscored": len(scores.unscored),
        "unaligned_train": len(scores.model.unaligned),
        "unaligned_test": len(scores.unaligned),
        "backed_off_phones": len(scores.model.substitutes),
        "phones_at_minimum": scores.model.at_minimum if trained else None,
        "note": "; ".join(notes(scores)),
        "faulty": len(scores.faulty),
        "rmse_with_faulty_mm": mean_rmse(scores.with_faulty),
        "r_with_faulty": mean_r(scores.with_faulty),
        "incomplete": len(scores.incomplete),
        "without_oracle": len(scores.without_oracle),
    }


def notes(scores: Scores) -> Iterator[str]:
    if not scores.utterances:
        yield "nothing was tested"
    if note := significance.interval_note(scores):
        yield note
    if scores.condition.method == "external" and mean_rmse(scores.pooled) > FAR_OFF * mean_rmse(
        scores.placements.pool(scores.baseline)
    ):
        yield f"the files of {scores.name} are far from the EMA: check that they are in mm, on its axes"


def comparison_rows(run: Sequence[Scores]) -> Iterator[Row]:
    for first, second in combinations(run, 2):
        if not significance.comparable(first, second):
            continue
        low, high = interval(resample(first).rmse - resample(second).rmse)
        t, p = paired_t_test(sentence_sums(first, first.speech), sentence_sums(second, second.speech))
        t_utterances, p_utterances = paired_t_test(first.speech, second.speech)
        yield {
            "condition": first.name,
            "other": second.name,
            "difference_mm": mean_rmse(first.pooled) - mean_rmse(second.pooled),
            "difference_low_mm": low,
            "difference_high_mm": high,
            "sentences": len(set(first.sentences)),
            "t": t,
            "p": p,
            "significant": None if np.isnan(p) else p < significance.ALPHA,
            "utterances": len(first.utterances),
            "t_utterances": t_utterances,
            "p_utterances": p_utterances,
            "p_all_frames": paired_t_test(
                sentence_sums(first, first.whole), sentence_sums(second, second.whole)
            )[1],
            "caveats": ", ".join(first.caveats),
            "other_caveats": ", ".join(second.caveats),
        }


def learning_curves(run: Sequence[Scores]) -> list[list[Scores]]:
    """Group the conditions that differ only in how much they train on, smallest first."""
    families: dict[Condition, list[Scores]] = defaultdict(list)
    for scores in sorted(run, key=lambda scores: scores.model.training_utterances):
        split = replace(scores.condition.split, train_share=1.0, train_count=None)
        if scores.utterances and scores.condition.method != "external":
            families[replace(scores.condition, name="", split=split)].append(scores)
    return [
        family
        for family in families.values()
        if family[0].model.training_utterances < family[-1].model.training_utterances
    ]


def learning_curve_rows(run: Sequence[Scores]) -> Iterator[Row]:
    for family in learning_curves(run):
        for scores in family:
            yield {
                "curve": family[-1].name,
                "condition": scores.name,
                "train_utterances": round(scores.model.training_utterances),
                "train_minutes": scores.model.training_minutes,
                **headline(scores),
                "caveats": ", ".join(scores.caveats),
            }


def context_scheme_rows(run: Sequence[Scores]) -> Iterator[Row]:
    """Every cell of Ben Youssef's Table 2."""
    for scores in run:
        condition = scores.condition
        if condition.method == "hmm" and condition.features == "mfcc" and scores.utterances:
            summary = summary_row(scores)
            measures = ("rmse_all_frames_mm", "r_all_frames", "rmse_mm", "r", "max_error_mm", "caveats")
            yield {
                "condition": scores.name,
                "context": condition.context,
                "split": condition.split.kind,
                "inheritance": condition.inheritance,
                "durations": condition.durations,
                **{measure: summary[measure] for measure in measures},
            }
