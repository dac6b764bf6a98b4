"""Pretrained speech encoders: Whisper, or a model of the wav2vec 2.0 family."""

from emaflow.features.encoder.naming import locate, portable_name
from emaflow.features.encoder.states import checksum, encode
from emaflow.features.encoder.weights import fetch

__all__ = ["checksum", "encode", "fetch", "locate", "portable_name"]
