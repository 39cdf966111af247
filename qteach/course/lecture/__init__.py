"""`qteach serve --lecture`: the teacher puts a lesson's questions to the phones in the room.

`room.py` holds the state, and knows nothing of the web. `phones.py` and `lectern.py` are its two sides.
"""

from pathlib import Path

STATIC = Path(__file__).parent / "static"  # These go inside the pages, so that a phone fetches one file.
