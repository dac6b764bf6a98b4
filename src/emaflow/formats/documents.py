"""YAML files: configs, presets and phone sets, read as people mean them."""

import math
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from emaflow.core.errors import ConfigError

Document = dict[str, Any]

MAX_BYTES = 10_000_000
MAX_VALUES = 1_000_000
_TAG = "tag:yaml.org,2002:"
# PyYAML follows YAML 1.1, where 1e-1 is text, 010 is 8, 1_2 is 12, 1:30 is 90 and 2024-01-02 is a date.
_NUMBERS = {
    "int": r"[-+]?(0|[1-9][0-9]*)$",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.(?i:inf|nan))$",
}


class _MistakeError(Exception):
    def __init__(self, node: yaml.Node, cause: str) -> None:
        super().__init__(f"line {node.start_mark.line + 1} {cause}")


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [pair for pair in pairs if pair[0].removeprefix(_TAG) in ("bool", "null", "merge")]
        for first, pairs in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_document(self, node: yaml.Node) -> Any:
        self._sizes: dict[yaml.Node, int | None] = {}
        self._check(node, "")
        return super().construct_document(node)

    def _check(self, node: yaml.Node, place: str) -> int:
        """Refuse what loading would let pass, and count the values under `node`, each alias in full."""
        if node in self._sizes:
            if (known := self._sizes[node]) is None:
                raise _MistakeError(
                    node, f"starts a section that {place} puts inside itself. Remove the alias."
                )
            return known
        self._sizes[node], size = None, 1
        if isinstance(node, yaml.MappingNode):
            seen: dict[Hashable, yaml.Node] = {}
            for key, value in node.value:
                name = f"{place}.{key.value}".lstrip(".")
                if isinstance(key, yaml.ScalarNode) and seen.setdefault(key.value, key) is not key:
                    first = seen[key.value].start_mark.line + 1
                    raise _MistakeError(key, f"repeats the key {name} of line {first}. Join the two in one.")
                size += self._check(value, name)
        elif isinstance(node, yaml.SequenceNode):
            size += sum(self._check(item, place) for item in node.value)
        elif node.tag == _TAG + "float" and not math.isfinite(self.construct_yaml_float(node)):  # type: ignore[arg-type]
            raise _MistakeError(
                node, f"gives {place} as {node.value}, which is not a finite number. Give one."
            )
        if size > MAX_VALUES:
            raise _MistakeError(node, f"holds over {MAX_VALUES:,} values. Use fewer aliases.")
        self._sizes[node] = size
        return size


class _Dumper(yaml.SafeDumper):
    """It quotes any text that `_Loader` would take for a number."""


for _kind in (_Loader, _Dumper):
    for _name, _pattern in _NUMBERS.items():
        _kind.add_implicit_resolver(_TAG + _name, re.compile(_pattern), list("-+.0123456789"))


def as_yaml(document: Document) -> str:
    """The text that `read_document` reads as this document, with its keys in their order."""
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None)


def read_document(path: Path) -> Document:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigError(f"{path}: is over {MAX_BYTES // 10**6} MB, so no config. Check its path.")
        with path.open("rb") as file:
            document = yaml.load(file, _Loader)
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read ({error.strerror}). Check its path.") from error
    except _MistakeError as error:
        raise ConfigError(f"{path}: {error}") from error
    except (yaml.YAMLError, ValueError, KeyError, AttributeError, RecursionError) as error:
        raise ConfigError(
            f"{path}: is not valid YAML: {error}\nSave it as UTF-8, indent with spaces, and put values "
            "that hold symbols or backslashes in single quotes."
        ) from error
    if not isinstance(document, dict | None):
        raise ConfigError(f"{path}: is not a list of `key: value` lines. `emaflow init` writes an example.")
    return document or {}
