"""A progress bar for runs that turn out to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PATIENCE = 2.0  # Seconds before anything is shown.

Report = Callable[[float], object]


@contextmanager
def reporter(show: bool | Report) -> Iterator[Report]:
    """A function to call with the fraction done. `show` is True for a bar, False, or that function."""
    if callable(show):
        yield show
    elif show and _somebody_watches():
        from tqdm import tqdm

        looks = "Simulating {percentage:3.0f}% |{bar:20}| {remaining} left"
        with tqdm(total=1.0, delay=PATIENCE, leave=False, bar_format=looks) as bar:
            yield lambda done: bar.update(done - bar.n)
    else:
        yield lambda done: None


def _somebody_watches() -> bool:
    """A terminal, or a notebook that a person runs. Voilà and nbconvert run cells with input forbidden."""
    ipython = sys.modules.get("IPython")
    kernel = getattr(ipython.get_ipython(), "kernel", None) if ipython else None
    if kernel is None:
        return sys.stderr is not None and sys.stderr.isatty()
    return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
