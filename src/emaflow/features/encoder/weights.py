"""Finding an encoder's files: in a folder, in the model hub's cache, or else on the hub."""

import hashlib
import json
import logging
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from emaflow.core.errors import ConfigError

_KINDS = ("whisper", "wav2vec2", "hubert", "wavlm")
_FILES = ("config.json", "preprocessor_config.json", "model.safetensors*", "model-*.safetensors")
_TIMEOUT_S = 5
_WAYS_OUT = (
    "Either copy its config.json, preprocessor_config.json and model.safetensors into a folder, and name "
    "that folder (`encoder:` in the condition, or EMAFLOW_ENCODER=FOLDER for a trained model); or use the "
    "conditions audio-light and both-light, which need no download."
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Weights:
    """A pretrained model on this machine, in the layout of the transformers library."""

    name: str
    folder: Path
    config: dict[str, Any]

    @property
    def kind(self) -> str:
        return self.config["model_type"]

    @property
    def files(self) -> list[Path]:
        return _tensor_files(self.folder)

    @property
    def layers(self) -> range:
        """Those whose outputs are averaged: from a third to half way up. Later ones forget articulation."""
        depth = self.config.get("encoder_layers") or self.config["num_hidden_layers"]
        return range(max(depth // 3, 1) - 1, max(depth // 2, 1))

    def unusable(self, cause: object) -> ConfigError:
        return _unusable(self.name, cause)


def fetch(encoder: str) -> Weights:
    """Find a folder or a name on Hugging Face. Only a name that is not in the cache uses the network."""
    folder = Path(encoder).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or encoder.startswith("."):
            raise ConfigError(f"The encoder's folder {encoder} does not exist. {_WAYS_OUT}")
        folder = _cached(encoder) or _download(encoder)
    weights = Weights(encoder, folder, _read_config(encoder, folder))
    if not weights.files:
        raise weights.unusable(f"{folder} has no model.safetensors")
    return weights


def _read_config(encoder: str, folder: Path) -> dict[str, Any]:
    """The model's settings, if it is of a kind that can run here."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        kind = config["model_type"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise _unusable(encoder, f"{folder} has no readable config.json") from error
    if kind not in _KINDS:
        raise ConfigError(f"The encoder {encoder!r} is a {kind} model. Use one of: {', '.join(_KINDS)}.")
    if kind != "whisper" and not (find_spec("torch") and find_spec("transformers")):
        raise ConfigError(
            f"The encoder {encoder!r} needs two more packages: "
            "pip install torch transformers 'setuptools<81'. Whisper needs neither."
        )
    return config


def _tensor_files(folder: Path) -> list[Path]:
    found = list(folder.glob("model.safetensors")) or sorted(folder.glob("model-*.safetensors"))
    return [path for path in found if path.is_file()]


def _cached(encoder: str) -> Path | None:
    """The hub's client would take longer to import than a sentence takes to predict."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, f"models--{encoder.replace('/', '--')}")
    if not (main := repository / "refs" / "main").is_file():
        return None
    folder = repository / "snapshots" / main.read_text().strip()
    return folder if _tensor_files(folder) and (folder / "config.json").is_file() else None


def _download(encoder: str) -> Path:
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        # Unlike a download, this is not tried again and again, so a machine with no network fails at once.
        listed = HfApi().model_info(encoder, files_metadata=True, timeout=_TIMEOUT_S).siblings or []
        folder = Path(hf_hub_download(encoder, "config.json")).parent
        _read_config(encoder, folder)
        wanted = [file for file in listed if any(fnmatch(file.rfilename, name) for name in _FILES)]
        megabytes = sum(file.size or 0 for file in wanted) / 1e6
        logger.info("Downloading the encoder %s (%.0f MB), once, to %s", encoder, megabytes, folder)
        for file in sorted(wanted, key=lambda file: file.size or 0):  # the weights last: they mark it whole
            path = Path(hf_hub_download(encoder, file.rfilename))
            if file.lfs:
                _verify(path, file.lfs.sha256)
    except ConfigError:
        raise
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise _unusable(encoder, "it is neither a folder nor a public model on Hugging Face") from error
    except Exception as error:  # the client's own errors change with its HTTP library
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise ConfigError(
            f"The encoder {encoder!r} is not on this machine, and cannot be downloaded ({cause}). {_WAYS_OUT}"
        ) from error
    return folder


def _verify(path: Path, sha256: str) -> None:
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != sha256:
        path.resolve().unlink()
        path.unlink(missing_ok=True)
        raise ConfigError(f"{path}: was damaged in its download, and is removed. Run the command again.")


def _unusable(encoder: str, cause: object) -> ConfigError:
    return ConfigError(
        f"The encoder {encoder!r} cannot be loaded: {str(cause).splitlines()[0].rstrip('.')}. Give a folder "
        "or a name on Hugging Face, such as openai/whisper-small, with weights in safetensors format."
    )
