"""A drawing as a file and as a link. docs/developer/formats.md describes both."""

import base64
import binascii
import json
import re
import zlib
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from ...model.inputs.values import number, one_of
from ...model.model import Model
from .drawing import Drawing, checked_place

FORMAT, VERSION = "qteach-drawing", 1
KEYS = ("format", "version", "model", "places", "settings", "sliders", "locked")
LARGEST_FILE = 5_000_000  # Bytes, also of a link once it is unpacked.
LONGEST_LINK = 30_000  # Letters after the address.
MOST_SETTINGS = 100
DAMAGED = "The link is damaged, or was cut short. Copy all of it again."


@dataclass(frozen=True)
class Document:
    """`settings` are the lab's, but for the model's own numbers. `sliders` names those to show on top."""

    drawing: Drawing
    settings: dict[str, Any] = field(default_factory=dict)
    sliders: tuple[str, ...] = ()
    is_locked: bool = False


def as_data(document: Document) -> dict[str, Any]:
    """In JSON's types. What is as usual is left out, to keep links short."""
    places = document.drawing.places or {}
    optional = {
        "places": {name: list(place) for name, place in places.items()},
        "settings": document.settings,
        "sliders": list(document.sliders),
        "locked": document.is_locked,
    }
    data = {"format": FORMAT, "version": VERSION, "model": document.drawing.model.to_dict()}
    return data | {key: value for key, value in optional.items() if value}


def from_data(data: Any) -> Document:
    """A model alone, as `Model.to_dict` gives it, will do too."""
    if not isinstance(data, dict) or not (data.get("format") == FORMAT or "components" in data):
        raise ValueError("It holds no drawing. Choose a file that the builder has saved.")
    if "components" in data:
        return Document(Drawing(_model(data)))
    if number(data.get("version"), "The drawing's version") != VERSION:
        raise _other_version(data.get("version"))
    for key in data:
        one_of(key[:30], "A key of the drawing", KEYS)
    model = _model(data.get("model"))
    settings = data.get("settings", {})
    if not isinstance(settings, dict) or len(settings) > MOST_SETTINGS:
        raise ValueError(f'"settings" must be an object with at most {MOST_SETTINGS} keys.')
    sliders = data.get("sliders", [])
    if not isinstance(sliders, list) or not all(isinstance(name, str) for name in sliders):
        raise ValueError('"sliders" must be a list of names.')
    drawing = Drawing(model, _places(data.get("places"), model))
    return Document(drawing, settings, tuple(dict.fromkeys(sliders)), data.get("locked") is True)


def _other_version(version: object) -> ValueError:
    return ValueError(
        f"The drawing has the version {version!r:.20}, and this qteach reads version {VERSION}. "
        "If it was made by a newer one, upgrade."
    )


def _model(data: Any) -> Model:
    try:
        model = Model.from_dict(data)
    except ImportError:
        raise ValueError("It has a distribution from scipy, which this page's Python lacks.") from None
    if re.search("[\ud800-\udfff]", json.dumps(data, ensure_ascii=False)):  # No page could be sent them.
        raise ValueError("A name in it has half of a letter.")
    return model


def _places(places: Any, model: Model) -> dict[str, tuple[float, float]] | None:
    if places is None:
        return None
    if not isinstance(places, dict) or places.keys() != model.components.keys():
        raise ValueError('"places" must have one for each component, and no other. Or leave it out.')
    return {name: checked_place(place) for name, place in places.items()}


def as_text(document: Document, indent: int | None = None) -> str:
    """As a file holds it. With no `indent` it is as short as can be."""
    separators = None if indent else (",", ":")
    text = json.dumps(as_data(document), ensure_ascii=False, indent=indent, separators=separators)
    return text if not indent or len(text.encode()) <= LARGEST_FILE else as_text(document)


def from_file(content: bytes | str) -> Document:
    """A ValueError says what is wrong with it."""
    if len(content) > LARGEST_FILE:
        raise ValueError(f"It is over {LARGEST_FILE // 10**6} MB, which is the limit for a drawing.")
    try:
        data = json.loads(content)
    except json.JSONDecodeError as error:
        raise ValueError(f"It is no saved drawing, or is damaged at line {error.lineno}.") from None
    except (ValueError, RecursionError):
        raise ValueError(
            "It is no saved drawing, or was saved again in another encoding than UTF-8."
        ) from None
    return from_data(data)


def as_fragment(document: Document) -> str:
    """What follows the # of a page's address, and so is sent to no server."""
    packed = base64.urlsafe_b64encode(zlib.compress(as_text(document).encode(), 9)).decode().rstrip("=")
    if len(packed) > LONGEST_LINK:
        raise ValueError(
            f"This drawing needs a link of {len(packed):,} letters, and the limit is {LONGEST_LINK:,}. "
            "Save it as a file."
        )
    return f"drawing={VERSION}.{packed}"


def from_link(link: str) -> Document:
    """A whole link or its fragment, perhaps broken over lines or with a sentence's end after it."""
    if len(link) > 2 * LONGEST_LINK:
        raise ValueError(f"The link is longer than {LONGEST_LINK:,} letters, which is the limit.")
    found = re.search(r"drawing=(?:(\d{1,9})\.([\w-]*))?", re.sub(r"\s", "", unquote(link)), re.ASCII)
    if found is None:
        raise ValueError("The link holds no drawing. Use one that Copy link has given.")
    if found[1] not in (None, str(VERSION)):
        raise _other_version(int(found[1]))
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(base64.urlsafe_b64decode(f"{found[2] or ''}=="), LARGEST_FILE + 1)
    except (binascii.Error, zlib.error):
        raise ValueError(DAMAGED) from None
    if not unpacker.eof and len(content) <= LARGEST_FILE:
        raise ValueError(DAMAGED)
    return from_file(content)
