"""A widget that keeps something in the browser, under its notebook's name."""

import os
from dataclasses import asdict
from typing import Any

import anywidget
import traitlets

from .hosting import hosting


class Hosted(anywidget.AnyWidget):
    """It tells static/host.js what that needs to name the notebook."""

    _hosting = traitlets.Dict().tag(sync=True)
    _notebook = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        notebook = os.environ.get("JPY_SESSION_NAME", "")  # For a front end that cannot tell it to the page.
        super().__init__(_hosting=asdict(hosting()), _notebook=notebook, **traits)
