"""SDF elements, built from keyword arguments."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

Colour = tuple[float, float, float]
"""Red, green and blue, from 0 to 255, as a picture shows them."""


def element(
    tag: str, *children: Element, attributes: dict[str, str] | None = None, **values: Any
) -> Element:
    """`name` is an attribute. Other values become children: a dict nests, and a tuple is spaced."""
    named = {"name": values.pop("name")} if "name" in values else {}
    made = Element(tag, named | (attributes or {}))
    for key, value in values.items():
        if isinstance(value, dict):
            made.append(element(key, **value))
        else:
            made.append(leaf := Element(key))
            parts = value if isinstance(value, tuple) else (value,)
            leaf.text = " ".join(
                str(int(part) if isinstance(part, bool) else part) for part in parts
            )
    made.extend(children)
    return made


class Finish(NamedTuple):
    """A surface. One that is not lit shows its own colour whatever the light."""

    colour: Colour
    lit: bool = True
    texture: Path | None = None
    """Takes the colour's place."""
    roughness: float = 0.9

    def material(self) -> dict[str, Any]:
        shade = (1, 1, 1) if self.texture else linear(self.colour)
        metal: dict[str, Any] = {"metalness": 0, "roughness": self.roughness}
        if self.texture:
            metal["albedo_map" if self.lit else "emissive_map"] = self.texture
        black = (0, 0, 0, 1)
        return {
            "diffuse": (*shade, 1) if self.lit else black,
            "specular": (1, 1, 1, 1) if self.lit else black,
            "emissive": black if self.lit else (*shade, 1),
            "pbr": {"metal": metal},
        }


def linear(colour: Colour) -> tuple[float, ...]:
    """Gazebo lights in linear units, and encodes its pictures as sRGB."""
    levels = [part / 255 for part in colour]
    return tuple(
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in levels
    )


def visual(
    geometry: dict[str, Any], finish: Finish, pose: Sequence[float] = (0,) * 6, **values: Any
) -> Element:
    return element(
        "visual", pose=tuple(pose), geometry=geometry, material=finish.material(), **values
    )


def box(size: Sequence[float], centre: Sequence[float], finish: Finish, **values: Any) -> Element:
    return visual({"box": {"size": tuple(size)}}, finish, (*centre, 0, 0, 0), **values)


def link(name: str, *parts: Element, **values: Any) -> Element:
    """SDF wants a name on every part, so those without one are numbered."""
    for number, part in enumerate(parts):
        part.attrib.setdefault("name", f"{part.tag}_{number}")
    return element("link", *parts, name=name, **values)


def fixture(name: str, *parts: Element, pose: Sequence[float] = (0,) * 6) -> Element:
    """A model that physics does not move."""
    return element("model", link("body", *parts), name=name, static=True, pose=tuple(pose))
