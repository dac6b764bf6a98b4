"""YAML files: configs, presets and phone sets."""

from pathlib import Path
from typing import Any

import yaml

from emaflow.core.errors import ConfigError

Document = dict[str, Any]


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            document = yaml.safe_load(file)
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read ({error.strerror}). Check its path.") from error
    except yaml.YAMLError as error:
        raise ConfigError(
            f"{path}: is not valid YAML: {error}\nSave it as UTF-8, indent with spaces, and put values "
            "that hold symbols or backslashes in single quotes."
        ) from error
    if not isinstance(document, dict | None):
        raise ConfigError(f"{path}: is not a list of `key: value` lines. `emaflow init` writes an example.")
    return document or {}
