"""The M step of the dependent-feature model, y ~ N(A x + mu, Sigma) (Ling 2010, eq. 14).

A and mu are solved together, on moments centred within each leaf; the variances then follow from the
residuals. Arrays here hold A transposed: (windows, channels, order).
"""

from dataclasses import replace

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.features.streams import EMA
from emaflow.hmm.model.forest import Forest
from emaflow.hmm.model.hmms import Dependency, Hmms
from emaflow.hmm.model.statistics import CrossMoments, Moments, Statistics
from emaflow.hmm.model.tied import TiedHmms
from emaflow.hmm.model.update import LEAST_FRAMES, update

_RIDGE = 1e-9  # keeps the solve defined for a channel that is still, or a copy of another


def with_zero_transform(hmms: Hmms) -> Hmms:
    """The same densities, in the dependent form. The spectrum is the first stream."""
    spectrum = hmms.streams[0]
    blocks = np.zeros((1, spectrum.windows, spectrum.order, hmms.stream(EMA).order), np.float32)
    of_leaf = np.zeros(len(hmms.gaussians[spectrum.name].mean), np.int64)
    return replace(hmms, dependency=Dependency(spectrum.name, blocks, of_leaf))


def update_dependent(model: TiedHmms, statistics: Statistics, *, per_leaf: bool, prior_frames: float) -> Hmms:
    """Re-estimate everything, with one transform for all leaves or one for each.

    Args:
        prior_frames: The weight, in frames, that draws each node's transform towards its parent's.
    """
    hmms, cross = model.hmms, statistics.cross
    assert hmms.dependency is not None and cross is not None
    name = hmms.dependency.stream
    moments = statistics.moments[name]
    leaves, windows, _ = cross.x.shape
    centre = cross.x / moments.occupancy.clip(LEAST_FRAMES)[:, None, None]
    xx = cross.xx - centre[..., None] * cross.x[..., None, :]
    xy = cross.xy - centre[..., None] * moments.total.reshape(leaves, windows, 1, -1)
    overall = _shared_transform(xx, xy, 1 / hmms.gaussians[name].variance.reshape(leaves, windows, -1))
    if per_leaf:
        prior = prior_frames * xx.sum(axis=0) / moments.occupancy.sum()
        transforms = _leaf_transforms(xx, xy, overall, prior, model.forest, name)
    else:
        transforms = overall[None]
    # A leaf without frames keeps its independent Gaussian, so it takes a last transform of zero.
    rounded = np.concatenate([transforms, np.zeros_like(overall)[None]]).astype(np.float32)
    of_leaf = np.where(moments.occupancy > LEAST_FRAMES, np.arange(leaves) * per_leaf, len(transforms))
    residuals = _residual_moments(moments, cross, rounded[of_leaf].astype(np.float64))
    updated = update(hmms, replace(statistics, moments=statistics.moments | {name: residuals}))
    return replace(updated, dependency=Dependency(name, rounded.swapaxes(2, 3).copy(), of_leaf))


def _shared_transform(xx: Floats, xy: Floats, precision: Floats) -> Floats:
    """Least squares for each output, in which a leaf counts by its precision."""
    gram = np.einsum("lwo,lwcd->wocd", precision, xx, optimize=True)
    right = np.einsum("lwo,lwco->woc", precision, xy)
    return np.linalg.solve(gram + _ridge(gram), right[..., None])[..., 0].swapaxes(1, 2)


def _leaf_transforms(
    xx: Floats, xy: Floats, overall: Floats, prior: Floats, forest: Forest | None, stream: str
) -> Floats:
    """Shrink from the shared transform down each tree; without trees, straight to the leaves."""

    def shrunk(node_xx: Floats, node_xy: Floats, parent: Floats) -> Floats:
        weight = prior + _ridge(node_xx)
        return np.asarray(np.linalg.solve(node_xx + weight, node_xy + weight @ parent), np.float64)

    if forest is None:
        return shrunk(xx, xy, overall)
    question, children, roots = forest.joined(stream)
    is_leaf, leaves = question < 0, int((question < 0).sum())
    node_xx, node_xy = np.zeros((len(question), *xx.shape[1:])), np.zeros((len(question), *xy.shape[1:]))
    node_xx[is_leaf], node_xy[is_leaf] = xx[:leaves], xy[:leaves]
    inner = np.flatnonzero(~is_leaf)
    for node in inner[::-1]:
        node_xx[node], node_xy[node] = (
            node_xx[children[node]].sum(axis=0),
            node_xy[children[node]].sum(axis=0),
        )
    transforms = np.empty_like(node_xy)
    transforms[roots] = shrunk(node_xx[roots], node_xy[roots], overall)
    for node in inner:
        pair = children[node]
        transforms[pair] = shrunk(node_xx[pair], node_xy[pair], transforms[node])
    return np.concatenate([transforms[is_leaf], np.zeros_like(xy[leaves:])])


def _ridge(gram: Floats) -> Floats:
    return _RIDGE * (1 + np.trace(gram, axis1=-2, axis2=-1))[..., None, None] * np.eye(gram.shape[-1])


def _residual_moments(moments: Moments, cross: CrossMoments, transforms: Floats) -> Moments:
    """The moments of y - A x."""
    explained = (cross.x[..., None] * transforms).sum(axis=2)
    change = (transforms * (cross.xx @ transforms - 2 * cross.xy)).sum(axis=2)
    shape = moments.total.shape
    return Moments(
        moments.occupancy, moments.total - explained.reshape(shape), moments.squares + change.reshape(shape)
    )
