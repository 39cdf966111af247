"""`qteach build`: from a folder of notebooks to a folder of static files."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nbconvert.filters.markdown_mistune import InvalidNotebook

from ..notebooks import sources
from ..notebooks.sources import Cell, Notebook, PublicCourse
from ..refusal import Refusal, command
from . import downloads, packs, pages, prose, shared_files, writing
from .node_scripts import NodeScripts
from .packs import Pack
from .pages import BuiltLesson, SiteLayout

SHARED = "qteach-files"  # Not hidden, and with no underscore, since some hosts leave such folders out.
MOST_NAMED = 20


class Built(NamedTuple):
    """`download` is the bytes of Python that a student fetches, once."""

    pages: int
    download: int


def build(folder: Path, out: Path, say: Callable[[str], object]) -> Built:
    """Write the site of the notebooks in `folder`. If any of them would fail there, nothing is written."""
    try:
        writing.earlier_files(out)
        course = sources.read(folder)
        cache = downloads.cache_folder()
        downloads.fetch(cache, say)
        with TemporaryDirectory(prefix="qteach-") as scratch:
            files, download = _site(course, NodeScripts(Path(scratch), cache), say)
        writing.write(out, files)
    except OSError as error:
        raise Refusal(f"cannot use {error.filename or 'a file'}: {error.strerror or error}") from error
    return Built(sum(name.endswith(".html") for name in files), download)


def _site(
    course: PublicCourse, node: NodeScripts, say: Callable[[str], object]
) -> tuple[dict[str, bytes], int]:
    lessons = [BuiltLesson(notebook) for notebook in course.notebooks]
    all_packs = [*packs.python_packs(node, say), packs.pack("course", course.files_for_python())]
    say("Trying each notebook in the browser's Python.")
    problems = _rehearse(lessons, all_packs, node) + _read_prose(lessons, course)
    if problems:
        raise Refusal(
            "no site was written, because these cells would fail in a student's browser:\n\n"
            + "\n".join(problems)
            + f"\n\nChange each cell, or tag it {sources.LEFT_OUT} to leave it out of the site. "
            f"`{command()} serve` has all of Python."
        )
    maths_styles = prose.typeset([list(lesson.prose.values()) for lesson in lessons], node)
    for note in _notes(lessons, course):
        say(note)
    shared = shared_files.for_pages(node, maths_styles)
    # A page never meets another build's scripts, whatever the browser has kept.
    static = f"{SHARED}/{hashlib.sha256(repr(sorted(shared.items())).encode()).hexdigest()[:10]}"
    packed = {f"{SHARED}/{pack.file}": pack.content for pack in all_packs}
    layout = SiteLayout(course, static, {name: len(content) for name, content in packed.items()})
    html = {str(lesson.notebook.page): pages.lesson_page(lesson, layout) for lesson in lessons}
    files = {
        **course.assets,
        **packed,
        **{f"{static}/{name}": content for name, content in shared.items()},
        f"{SHARED}/licences.txt": shared_files.licences(node),
        ".nojekyll": b"",  # Or GitHub Pages, publishing a branch, drops names that start with an underscore.
        **{name: page.encode() for name, page in (html | pages.listing_pages(layout)).items()},
    }
    return files, sum(layout.packs.values())


def _rehearse(lessons: list[BuiltLesson], all_packs: list[Pack], node: NodeScripts) -> list[str]:
    """Fill in each lesson's outputs, and give the problems."""
    for pack in all_packs:
        (node.folder / pack.file).write_bytes(pack.content)
    with_code = [lesson for lesson in lessons if lesson.notebook.code]
    results = node.run(
        "rehearse",
        packs=[str(node.folder / pack.file) for pack in all_packs],
        standardLibrary=str(node.folder / "python_stdlib.zip"),
        lessons=[
            {
                "path": str(lesson.notebook.path),
                "editable": [cell.number for cell in lesson.notebook.code if cell.kind == "editable"],
            }
            for lesson in with_code
        ],
    )
    problems = []
    for lesson, played in zip(with_code, results, strict=True):
        for cell in lesson.notebook.code:
            lesson.outputs[cell.number] = played[str(cell.number)]["outputs"]
            if found := played[str(cell.number)]["problems"]:
                problems.append(_report(lesson.notebook, cell, found))
    return problems


def _read_prose(lessons: list[BuiltLesson], course: PublicCourse) -> list[str]:
    """Fill in each lesson's prose, and give the problems."""
    problems = []
    for lesson in lessons:
        for cell in (cell for cell in lesson.notebook.cells if cell.kind == "prose"):
            try:
                lesson.prose[cell.number] = prose.Prose(cell, lesson.notebook, course)
            except InvalidNotebook as error:
                problems.append(_report(lesson.notebook, cell, [f"It has a {error}."]))
    return problems


def _notes(lessons: list[BuiltLesson], course: PublicCourse) -> Iterator[str]:
    """What the teacher should know, though it does not stop a build."""
    for lesson in lessons:
        for cell in lesson.notebook.cells:
            if cell.kind == "prose" and (notes := lesson.prose[cell.number].notes):
                yield _report(lesson.notebook, cell, notes)
    yield (
        "Anyone who can open the site can read the notebooks' code, with the answers in it. "
        'Only cells tagged "key" are left out.'
    )
    if others := [*course.modules, *course.assets]:
        more = f", and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
        yield f"It also holds {', '.join(others[:MOST_NAMED])}{more}."
    if course.held_back:
        yield f"Left out, since no cell on the site names them: {', '.join(course.held_back)}."


def _report(notebook: Notebook, cell: Cell, findings: list[str]) -> str:
    """Cells have no names, so it gives the cell's number from the top and its first line."""
    beginning = cell.source.strip().partition("\n")[0]
    beginning = beginning if len(beginning) <= 50 else f"{beginning[:49]}…"
    lines = [f"    {line}" for finding in dict.fromkeys(findings) for line in finding.splitlines()]
    return "\n".join([f"{notebook.path}, cell {cell.number + 1} ({beginning}):", *lines])
