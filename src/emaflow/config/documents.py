"""Config files as plain mappings: read, laid over the defaults, and checked against the schema."""

from collections.abc import Iterator, Mapping
from functools import cache, reduce
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from emaflow.config.schema import schemas
from emaflow.core.errors import ConfigError, suggest
from emaflow.core.resources import CONFIG
from emaflow.formats.documents import Document, read_document


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> Document:
    """Lay one mapping over another, section by section. A section left empty changes nothing."""
    result = dict(base)
    for key, value in overrides.items():
        if key == "split" and (value is None or isinstance(value, str)):
            value = {"kind": value} if value else {}
        if isinstance(value, Mapping):
            result[key] = merged(old if isinstance(old := result.get(key), Mapping) else {}, value)
        elif value is not None or not isinstance(result.get(key), Mapping):
            result[key] = value
    return result


def complete(given: Mapping[str, Any]) -> Document:
    """The whole config, checked. All its mistakes are named at once."""
    document: Document = reduce(merged, [*_defaults(), given], {})
    errors = Draft202012Validator({"$ref": "config.schema.yaml"}, registry=schemas()).iter_errors(document)
    if mistakes := sorted(line for error in errors for line in _explain(error)):
        raise ConfigError("\n  ".join(["The config cannot be used:", *mistakes]))
    return document


@cache
def _defaults() -> list[Document]:
    return [read_document(CONFIG / name) for name in ("conditions.yaml", "config.yaml")]


def _explain(error: ValidationError) -> Iterator[str]:
    place = ".".join(map(str, error.absolute_path))
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        given: Any = error.instance
        for key in given.keys() - schema["properties"].keys():
            yield f"{place}{'.' * bool(place)}{key}: unknown key. {suggest(str(key), schema['properties'])}"
    elif error.validator == "enum":
        valid = [str(value) for value in schema["enum"] if value is not None]
        yield f"{place}: {error.instance!r} is not a choice. {suggest(str(error.instance), valid)}"
    elif error.validator == "pattern" and "description" in schema:
        yield f"{place}: {error.instance!r} may hold only {schema['description']}."
    elif error.validator == "type" and "properties" in schema:
        keys = ", ".join(schema["properties"])
        yield f"{place}: {error.instance!r} should be a section, with keys among {keys}."
    else:
        needs_quotes = error.validator == "type" and "string" in schema["type"]
        yield f"{place}: {error.message}." + " Put it in quotes." * needs_quotes
