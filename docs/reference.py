"""Rewrites the tables of config.md from the typed settings. Each follows its model's name."""

import pkgutil
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

PAGE = Path(__file__).with_name("config.md")
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤"}


def default(field: FieldInfo) -> str:
    if field.is_required():
        return ""
    if field.default in ([], {}, ""):
        return "none"
    text = yaml.safe_dump([to_jsonable_python(field.default)], default_flow_style=True)[1:-2]
    return f"`{text}`" if len(text) < 50 else "See above"


def allowed(field: FieldInfo) -> str:
    kind = getattr(field.annotation, "__value__", field.annotation)
    if get_origin(kind) is Literal:
        return ", ".join(f"`{each}`" for each in get_args(kind))
    return ", ".join(
        f"{sign} {getattr(rule, name):,g}"
        for rule in field.metadata
        for name, sign in BOUNDS.items()
        if hasattr(rule, name)
    )


def meaning(model: type[BaseModel], key: str) -> str:
    """A key that only changes its default keeps its base's description."""
    fields = (each.model_fields.get(key) for each in model.__mro__[:-2])
    return " ".join(
        next((each.description for each in fields if each and each.description), "").split()
    )


def table(name: str) -> str:
    """Keys without a description are sections, which have tables of their own."""
    model = pkgutil.resolve_name(name)
    rows = [
        f"| `{key}` | {default(field)} | {allowed(field)} | {text.removesuffix('.')} |\n"
        for key, field in model.model_fields.items()
        if (text := meaning(model, key))
    ]
    return f"<!-- {name} -->\n| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n" + "".join(
        rows
    )


def page() -> str:
    text = PAGE.read_text(encoding="utf-8")
    return re.sub(r"<!-- (\S+) -->\n(\|.*\n)*", lambda found: table(found[1]), text)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
