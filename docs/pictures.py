"""Take the manual's screenshots again, into docs/pictures/. It needs the "test" extra and Chromium.

python docs/pictures.py [NAME ...]
"""

import io
import random
import shutil
import sys
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import expect, sync_playwright

DOCS = Path(__file__).parent
sys.path.append(str(DOCS.parent / "benchmarks"))

import room  # noqa: E402
import served  # noqa: E402

WINDOW = {"width": 1100, "height": 900}
PATIENCE = 400_000  # milliseconds
ONLY_LOOPBACK = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
LABS = {
    "lab": "lab = qt.MM1Lab(lam=8.5, mu=10, seed=3)",
    "network": "lab = qt.NetworkLab(scene='backbone', views=['delay', 'readout'])",
    "barber": """
shop = qt.Model(time_unit="h")
shop.generator("customers", rate=3)
shop.queue("chairs", waiting_places=6)
shop.server("barber", rate=4)
shop.connect("customers", "chairs", "barber")
lab = qt.Lab(shop)""",
    "cost": """
def desk(lam=8.0, c=3):
    return qt.Model.single_queue(lam, mu=4, c=c)
cost = qt.Curve(lambda figures, settings: 20 * settings["c"] + 50 * figures.L, against="c", label="cost")
lab = qt.Lab(desk, lam=(0, 12), c=range(1, 9), views=["trace", cost])""",
}
STOPS = {"lab": 41.5, "network": 20, "barber": 104.5, "cost": 35.9}  # Where each run's clock stands.


def notebook(name):
    """The lab is paused and settled before it is shown, so a busy machine gives the same picture."""
    run = f"for _ in range(200): lab.advance({STOPS[name] / 200})"  # Each step adds to the running mean.
    return "\n".join([LABS[name], "lab.playing = False", "lab.speed = 4", run, "lab.settle()", "lab"])


def save(name, subject, folder=DOCS / "pictures"):
    """With a margin, and with a palette that keeps the file small."""
    picture = ImageOps.expand(Image.open(io.BytesIO(subject.screenshot())).convert("RGB"), 12, "white")
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(folder / f"{name}.png", optimize=True)


def drawn(part):
    """A lab draws only while it is in view."""
    part.scroll_into_view_if_needed()
    part.page.wait_for_timeout(6000)
    expect(part).not_to_contain_text("to come", timeout=PATIENCE)
    return part


def course(page, url):
    page.goto(url)
    page.wait_for_timeout(6000)
    save("course", page)


def builder(page, url):
    """By the steps in its page of the manual. It goes with the course, whose front page shows it."""

    def fill(label, text):
        page.get_by_role("textbox", name=label).fill(text)
        page.keyboard.press("Enter")

    page.set_viewport_size({"width": 1240, "height": 900})
    page.goto(f"{url}build.ipynb")
    room.press(page, "Add a generator")
    fill("Arrival rate", "2")
    room.press(page, "Add a router")
    room.press(page, "Add a station")
    fill("Service rate", "3")
    router = page.locator('.qt-handle[data-name="router"] .qt-grip')
    router.click()
    fill("Weight to queue", "3")
    room.press(page, "Add a station")
    router.click()
    page.wait_for_timeout(40_000)
    save("builder", drawn(page.locator(".qt-builder")), DOCS.parent / "lessons/figures")


def question(page, url):
    page.goto(f"{url}02-delay-and-load.ipynb")
    card = page.locator(".qt-prediction").first
    card.get_by_label("It nearly doubles").check()
    room.press(card, "Lock in my answer")
    page.wait_for_timeout(3000)
    save("question", card)


def homework(page, url):
    page.goto(f"{url}homework/operations.ipynb")
    page.get_by_role("textbox", name="Your student id").fill("ab123")
    room.press(page, "Show my problems")
    page.get_by_text("These are the problems for ab123.").wait_for()
    page.wait_for_timeout(3000)
    save("homework", page)


def log(page, url):
    page.goto(f"{url}your-log.ipynb")
    page.locator("input[type=file]").set_input_files(DOCS.parent / "lessons/data/made-up-coffee-bar.csv")
    save("log", drawn(page.locator(".qt-panel", has_text="Which model fits?")))


def log_reading(page, url):
    rows = ["Arrived,Started,Ended", "12:01:05,12:01:05,12:02:10", "12:01:40,12:02:10,12:04:05"]
    rows += ["12:02:20,-,12:03:30", "12:03:10,12:04:05,12:04:50", "12:05:30,12:05:30,12:06:40"]
    page.goto(f"{url}your-log.ipynb")
    file = {"name": "made-up.csv", "mimeType": "text/csv", "buffer": "\n".join(rows).encode()}
    page.locator("input[type=file]").set_input_files(file)
    page.locator(".qt-first-rows").wait_for()
    save("log-reading", page.locator(".qt-logfile"))


def lecture(page, _):
    """Two rounds of made-up sketches, the second closer to the truth."""
    rng = random.Random(0)
    with room.lecture(room.CELLS[-1:]) as server:
        page.set_viewport_size({"width": 1100, "height": 660})
        page.goto(server.lectern)
        page.goto(f"{server.url}lesson.ipynb")
        phones = room.Phones(server.url)
        phones.join(100)
        for button, bend in [("Ask the room", 2.2), ("Ask again", 7)]:
            room.press(page, button)
            phones.answer([room.sketch(rng, bend) for _ in range(100)], seconds=1)
        room.press(page, "Reveal")
        page.wait_for_timeout(8000)
        save("lecture", page)
        page.goto("about:blank")


def main(names):
    of_pages = (builder, course, question, homework, log, log_reading, lecture)
    scenes = {scene.__name__: scene for scene in of_pages}
    notebooks = {name: notebook(name) for name in LABS}
    with served.serve(**notebooks) as server, sync_playwright() as playwright:
        chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=ONLY_LOOPBACK)
        for name in names or [*LABS, *scenes]:
            page = browser.new_page(viewport=WINDOW)
            page.set_default_timeout(PATIENCE)
            if name in LABS:
                page.goto(f"{server.url}{name}.ipynb")
                save(name, drawn(page.locator(".qt-lab")))
            else:
                scenes[name](page, server.url)
            page.goto("about:blank")  # which ends its kernel
            page.close()
            print(name, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
