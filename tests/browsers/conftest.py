"""Firefox and WebKit, driven through Selenium, since Playwright cannot drive a system's own builds."""

import glob
import os
import subprocess
import sys

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

BRING_TO_REST = """
const [element, done] = arguments;
const place = () => JSON.stringify([element.getBoundingClientRect().x, element.getBoundingClientRect().y]);
element.scrollIntoView({ block: "center" });
const before = place();
requestAnimationFrame(() => setTimeout(() => done(element.isConnected && place() === before), 250));
"""


class Student:
    """What a student does with a page, by CSS selector and visible text."""

    def __init__(self, driver, wait_for):
        self.driver, self.wait_for = driver, wait_for

    def shown(self, selector, text=""):
        found = self.driver.execute_script(
            """const [selector, text] = arguments;
            return [...document.querySelectorAll(selector)].filter((e) =>
              e.textContent.replace(/\\s/g, " ").includes(text)
              && e.getClientRects().length && getComputedStyle(e).visibility === "visible"
              && !e.closest(".qteach-loading"));""",
            selector,
            text,
        )
        return found[0] if found else None

    def see(self, selector, text=""):
        """Wait for an element to be in view and at rest. A page moves while its labs are first drawn."""

        def at_rest():
            element = self.shown(selector, text)
            try:
                return element and self.driver.execute_async_script(BRING_TO_REST, element) and element
            except StaleElementReferenceException:  # It has been drawn again.
                return None

        return self.wait_for(at_rest, f"{selector} with {text!r}")

    def point(self, element, *places):
        """Press, move and let go, at shares of the element's width and height."""
        box = self.driver.execute_script("return arguments[0].getBoundingClientRect().toJSON()", element)
        actions = ActionBuilder(self.driver, duration=20)
        for i, (across, down) in enumerate(places):
            x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
            actions.pointer_action.move_to_location(round(x), round(y))
            if i == 0:
                actions.pointer_action.pointer_down()
        actions.pointer_action.pointer_up()
        actions.perform()

    def click(self, selector, text=""):
        self.point(self.see(selector, text), (0.5, 0.5))

    def enter(self, name, value):
        box = self.see(f'[data-name="{name}"] input[type=text]')
        self.driver.execute_script("arguments[0].focus(); arguments[0].select()", box)
        box.send_keys(value + Keys.ENTER)

    def count(self, selector):
        return len(self.driver.find_elements(By.CSS_SELECTOR, selector))


def firefox(program, need):
    options = webdriver.FirefoxOptions()
    options.binary_location = need(program)
    options.add_argument("-headless")
    options.set_preference("network.proxy.type", 0)
    options.set_preference("network.dns.disabled", True)  # It can then reach only numeric addresses.
    return webdriver.Firefox(options, webdriver.FirefoxService(need("geckodriver")))


def webkit(display, need):
    options = webdriver.WebKitGTKOptions()
    service = webdriver.WebKitGTKService(need("WebKitWebDriver"), env={**os.environ, "DISPLAY": display})
    options.binary_location = need(*glob.glob("/usr/lib/*/webkit2gtk-4.*/MiniBrowser"), "MiniBrowser")
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, service)


@pytest.fixture
def display(need):
    """A virtual screen, for WebKit has no headless mode."""
    command = [need("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=sys.__stderr__, text=True) as screen:
        yield f":{screen.stdout.readline().strip()}"
        screen.terminate()


@pytest.fixture
def student(request, need, wait_for, monkeypatch):
    """In the browser that the test names. `.ci/run` makes "firefox" the oldest that is supported."""
    monkeypatch.setenv("SE_OFFLINE", "true")
    if request.param == "webkit":
        driver = webkit(request.getfixturevalue("display"), need)
    else:
        driver = firefox(request.param, need)
    driver.set_window_size(1300, 950)
    yield Student(driver, wait_for)
    driver.quit()
