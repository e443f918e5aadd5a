"""Fill in the templates. A page is one document: it runs no script and loads nothing."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from monitor.adherence.tags import english_name
from monitor.detection.settings import Settings
from monitor.web import breakdowns, charts, matrix, wording
from monitor.web.period import SPANS

_TEMPLATES = Path(__file__).with_name("templates")
_STYLE = (_TEMPLATES / "style.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()

POLICY = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; base-uri 'none'; form-action 'none'"

_environment = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(
    style=Markup(_STYLE),
    policy=POLICY,
    spans=SPANS,
    detector=Settings(),
    say=wording,
    english_name=english_name,
    breakdowns=breakdowns,
    charts=charts,
    layout=matrix,
)


def render(template: str, **values: object) -> str:
    return _environment.get_template(template).render(values)
