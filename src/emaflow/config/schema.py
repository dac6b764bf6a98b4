"""The JSON Schema of a config. That of a condition is made from its types."""

from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, get_args, get_origin

from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012

from emaflow.core.conditions import Condition
from emaflow.core.resources import SCHEMAS
from emaflow.formats.documents import Document, read_document

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean"}


@cache
def schemas() -> Registry:
    documents = {path.name: read_document(path) for path in SCHEMAS.glob("*.yaml")}
    documents["condition"] = _of_condition()
    return Registry().with_resources(
        (name, Resource.from_contents(document, DRAFT202012)) for name, document in documents.items()
    )


def _of_condition() -> Document:
    """The keys of every kind of system together. Which of them apply is for `conditions.py` to say."""
    schema: Document = {"properties": {"like": {"type": "string"}}}
    for kind in get_args(Condition):
        schema = _joined(schema, _of_type(kind))
    del schema["properties"]["name"]
    return schema


def _of_type(hint: Any) -> Document:
    origin, arguments = get_origin(hint), get_args(hint)
    if is_dataclass(hint):
        properties = {f.name: _of_type(f.type) | f.metadata.get("limits", {}) for f in fields(hint)}
        return {"type": "object", "additionalProperties": False, "properties": properties}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is UnionType:
        optional = _of_type(arguments[0])
        return optional | {"type": [optional["type"], "null"]}
    if origin is tuple:
        return {"type": "array", "items": _of_type(arguments[0])}
    return {"type": _SCALARS[hint]}


def _joined(first: Document, second: Document) -> Document:
    joined = first | second
    for key in first.keys() & second.keys():
        if key == "enum":
            joined[key] = list(dict.fromkeys(first[key] + second[key]))
        elif isinstance(first[key], dict):
            joined[key] = _joined(first[key], second[key])
    return joined
