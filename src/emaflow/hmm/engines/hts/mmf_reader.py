"""Reading the binary model files that HRest and HERest save."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Ints, Singles
from emaflow.hmm.engines.hts.mmf import MEAN, MIXTURE, TRANSP, VARIANCE, HtkStream, tag

# What may lie between two densities: state and stream tags, stream weights, <GConst>, the unvoiced space.
GAP = rb".{0,200}?"


@dataclass(frozen=True, eq=False)
class Densities:
    """The Gaussians of one HTK stream.

    Attributes:
        rows: (n,), each one's leaf, or `unit * states + state` if untied.
        mean, variance: (n, the HTK stream's width).
        voiced: (n, 1), the weight of the voiced space; all 1 in a plain stream.
    """

    rows: Ints
    mean: Singles
    variance: Singles
    voiced: Singles


def read_leaves(data: bytes, parts: Sequence[HtkStream]) -> list[Densities]:
    """Read the shared Gaussians, an item per HTK stream."""
    # Definitions open with <Stream>; where a model refers to a leaf, no density follows this closely.
    patterns = (rb'~p "s%d_(\d+)":\x13.{2,8}?' % part.number + _density(part) for part in parts)
    result = []
    for part, pattern in zip(parts, patterns, strict=True):
        numbers, *fields = _columns(pattern, data)
        result.append(_densities(part, np.array([int(n) for n in numbers], np.int64), fields))
    return result


def read_untied(data: bytes, parts: Sequence[HtkStream], states: int) -> list[Densities]:
    """Read the Gaussians of models that have their own, an item per HTK stream."""
    state = b"".join(GAP + _density(part) for part in parts)
    numbers, *fields = _columns(rb'~h "u(\d+)"' + state * states, data)
    units = np.array([int(number) for number in numbers], np.int64)
    rows = (units * states + np.arange(states)[:, None]).ravel()
    per_state = 3 * len(parts)
    merged = [[item for column in fields[first::per_state] for item in column] for first in range(per_state)]
    return [_densities(part, rows, merged[3 * index : 3 * index + 3]) for index, part in enumerate(parts)]


def read_stay(data: bytes, states: int) -> Singles:
    """Read the self-loop probabilities: (transition matrices, states)."""
    size = states + 2
    # A matrix opens with the zero of its entry state, which tells it from the bytes of other numbers.
    (matrices,) = _columns(re.escape(tag(TRANSP, size)) + rb"(\x00{4}.{%d})" % (4 * size * size - 4), data)
    return _floats(matrices, size * size)[:, :: size + 1][:, 1:-1]


def _density(part: HtkStream) -> bytes:
    """A pattern that captures the voiced weight (nothing in a plain stream), the mean and the variance."""
    width = len(part.columns)
    weight = re.escape(tag(MIXTURE, 1)) + rb"(.{4})" if part.multi_space else rb"()"
    vectors = (re.escape(tag(symbol, width)) + rb"(.{%d})" % (4 * width) for symbol in (MEAN, VARIANCE))
    return weight + b"".join(vectors)


def _columns(pattern: bytes, data: bytes) -> list[Sequence[bytes]]:
    """Each group's text in every match."""
    compiled = re.compile(pattern, re.DOTALL)
    matches = [match.groups() for match in compiled.finditer(data)]
    return list(zip(*matches, strict=True)) or [()] * compiled.groups


def _densities(part: HtkStream, rows: Ints, fields: Sequence[Sequence[bytes]]) -> Densities:
    weights, means, variances = fields
    width = len(part.columns)
    voiced = _floats(weights, 1) if part.multi_space else np.ones((len(rows), 1), np.float32)
    return Densities(rows, _floats(means, width), _floats(variances, width), voiced)


def _floats(items: Sequence[bytes], width: int) -> Singles:
    return np.frombuffer(b"".join(items), ">f4").reshape(-1, width)
