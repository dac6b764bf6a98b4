"""Random HMMs, and densities computed the slow way."""

from itertools import combinations

import numpy as np
from scipy.linalg import block_diag
from scipy.stats import norm

from emaflow.features.streams import Stream
from emaflow.hmm.model.hmms import Dependency, Gaussians, Hmms, Units

SPECTRUM, PITCH, EMA = Stream("lsf", 3, 3), Stream("f0", 1, 3, multi_space=True), Stream("ema", 2, 3)


def random_hmms(rng, *, models=3, states=2, streams=(SPECTRUM, PITCH, EMA), dependent=False):
    leaves = models * states
    gaussians = {
        stream.name: Gaussians(
            rng.normal(size=(leaves, stream.width)),
            rng.uniform(1, 6, (leaves, stream.width)),
            np.full(stream.width, 0.01),
            rng.uniform(0.1, 0.9, (leaves, stream.width)) if stream.multi_space else None,
        )
        for stream in streams
    }
    blocks = rng.normal(0, 0.5, (leaves, 3, SPECTRUM.order, EMA.order)).astype(np.float32)
    dependency = Dependency("lsf", blocks, rng.permutation(leaves)) if dependent else None
    units = Units(dict.fromkeys(gaussians, np.arange(leaves).reshape(models, states)), np.arange(models))
    return Hmms(tuple(streams), gaussians, rng.uniform(0.2, 0.8, (models, states)), dependency), units


def random_statics(rng, frames):
    statics = {s.name: rng.normal(size=(frames, s.order)).astype(np.float32) for s in (SPECTRUM, PITCH, EMA)}
    statics["f0"][rng.random(frames) < 0.3] = np.nan
    return statics


def with_deltas(values):
    padded = np.pad(values.astype(float), ((1, 1), (0, 0)), mode="edge")
    before, now, after = padded[:-2], padded[1:-1], padded[2:]
    return np.hstack([now, 0.5 * (after - before) + 0 * now, after - 2 * now + before])


def transform_of(hmms, leaf):
    return block_diag(*hmms.dependency.blocks[hmms.dependency.of_leaf[leaf]].astype(float))


def log_densities(hmms, statics, leaf, *, drop_edge_deltas=False):
    """(frames,) log densities under one leaf of every stream."""
    total = 0
    for stream in hmms.streams:
        pool, values = hmms.gaussians[stream.name], with_deltas(statics[stream.name])
        if hmms.dependency and stream.name == "lsf":
            values = values - with_deltas(statics["ema"]) @ transform_of(hmms, leaf).T
        terms = norm.logpdf(values, pool.mean[leaf], np.sqrt(pool.variance[leaf]))
        if stream.multi_space:
            terms = np.where(
                np.isnan(values), np.log1p(-pool.voiced[leaf]), terms + np.log(pool.voiced[leaf])
            )
        if drop_edge_deltas:
            terms[[0, -1], stream.order :] = 0
        total = total + terms.sum(axis=1)
    return total


def all_durations(frames, states):
    return [np.diff([0, *cuts, frames]) for cuts in combinations(range(1, frames), states - 1)]


def path_scorer(hmms, statics, **options):
    """A function from models and their flat state durations to the joint log-probability."""
    table = np.column_stack([log_densities(hmms, statics, leaf, **options) for leaf in range(hmms.stay.size)])

    def score(models, durations):
        leaves = (np.asarray(models)[:, None] * hmms.states + np.arange(hmms.states)).ravel()
        stay = hmms.stay.ravel()[leaves]
        timing = (durations - 1) * np.log(stay) + np.log1p(-stay)
        return table[np.arange(len(table)), np.repeat(leaves, durations)].sum() + timing.sum()

    return score
