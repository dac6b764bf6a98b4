"""Filling the templates of web/. Users' text is escaped, and styles and scripts are inlined."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from emaflow.core.outputs import MAKER

WEB = Path(__file__).with_name("web")


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=FileSystemLoader(WEB),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["inline"] = lambda name: Markup((WEB / name).read_text(encoding="utf-8"))
    return environment.get_template(template).render(values, maker=MAKER)
