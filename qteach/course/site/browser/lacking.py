"""What Python in the browser lacks, and what to do without it."""

INSTEAD = {
    "pandas": "Print the figures themselves, such as result.W, in place of a table.",
    "scipy": "Use qt.Gamma, qt.Fixed or qt.Empirical for a distribution.",
    "matplotlib": "Draw with qt.Lab and qt.Curve, or show a picture that you have saved.",
    "bqplot": 'Leave out charts="bqplot" and lab.figures: labs draw their own charts here.',
    "IPython": "Only display and HTML of IPython.display are here.",
}
_OTHERWISE = (
    "It has numpy, networkx, most of the standard library, and the modules that lie beside a notebook."
)

# qteach's methods that import one of those.
METHODS = {
    **dict.fromkeys(("to_frame", "records", "over_time", "lengths", "total_length"), "pandas"),
    **dict.fromkeys(("length_histogram", "data_rate"), "pandas"),
    **dict.fromkeys(("snapshot", "plot"), "matplotlib"),
    "fit": "scipy",
}
COMMON = ("fit", "plot")  # Others have methods of these names too, which take numbers.


class Lacking(RuntimeError):
    """Its message says all that there is to say."""


def without(package: str, needer: str = "This") -> str:
    """Why something cannot run here, and a way round."""
    advice = INSTEAD.get(package, _OTHERWISE)
    return f"{needer} needs {package}, which Python in the browser does not have. {advice}"


def not_python(line: str) -> str | None:
    """What to say of a line that only IPython can run."""
    if line.lstrip().startswith(("%", "!")):
        return f"{line.strip()[:40]} is IPython's, and this page runs plain Python. Remove it."
    return None


def explanation(error: BaseException) -> str | None:
    """What is lacking, if that is the cause of this error."""
    if isinstance(error, Lacking):
        return str(error)
    if isinstance(error, SyntaxError):
        return not_python(error.text or "")
    if isinstance(error, ImportError) and error.name:
        package = error.name.partition(".")[0]
        if package in INSTEAD or (isinstance(error, ModuleNotFoundError) and package == error.name):
            return without(package)
    return None
