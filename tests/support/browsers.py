"""Chromium and Firefox behind one interface, to use a page with real keys, clicks and touches."""

import base64
import os
import shutil
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.remote.command import Command

SCREENS = {"wide": {"width": 1280, "height": 900}, "narrow": {"width": 360, "height": 740}}
# The names that each browser may have on the PATH, and the name of its driver.
PROGRAMS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
PATIENCE = 30  # In seconds.


def find_programs(name):
    """Return the paths of a browser and of its driver, with None for one that is not installed."""
    browser_names, driver_name = PROGRAMS[name]
    return next(filter(None, map(shutil.which, browser_names)), None), shutil.which(driver_name)


def start_chromium(program, driver, downloads, is_dark):
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.enable_bidi = True
    for flag in ("headless", "disable-gpu", "disable-quic", "disable-component-update"):
        options.add_argument(f"--{flag}")
    options.add_argument("--disable-smooth-scrolling")
    options.add_argument(f"--blink-settings=preferredColorScheme={0 if is_dark else 1}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # It does not start as root otherwise.
        options.add_argument("--no-sandbox")
    preferences = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def start_firefox(program, driver, downloads, is_dark):
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.enable_bidi = True
    options.add_argument("-headless")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
        "dom.w3c_touch_events.enabled": 1,
        "general.smoothScroll": False,
        "layout.css.prefers-color-scheme.content-override": 0 if is_dark else 1,
        "remote.events.async.wheel.enabled": True,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def wait_until(condition):
    """Return a function's result as soon as it is true."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the page never got there"
        time.sleep(0.02)
    return result


class Browser:
    """One tab. On a narrow screen it is used by touch, and on a wide one with a mouse."""

    def __init__(self, name, downloads, is_dark=False):
        start = start_chromium if name == "chromium" else start_firefox
        self.name = name
        self.downloads = downloads
        self.driver = start(*find_programs(name), downloads, is_dark)
        self.driver.set_script_timeout(4 * PATIENCE)
        self.screen = None
        # The pages' security policy forbids the network, and any attempt is logged here too.
        self.errors = []
        self.driver.script.add_console_message_handler(lambda entry: self.errors.append(entry.text))
        self.driver.script.add_javascript_error_handler(
            lambda entry: self.errors.append(entry.text)
        )

    def open(self, path, screen="wide", address=""):
        """Open a page afresh, as from a link."""
        self.driver.get("about:blank")
        if screen != self.screen:
            self.screen = screen
            tab = self.driver.current_window_handle
            self.driver.browsing_context.set_viewport(context=tab, viewport=SCREENS[screen])
        self.driver.get(Path(path).absolute().as_uri() + address)
        assert self.count("#details > *"), self.errors
        return self

    @property
    def address(self):
        return self.run("return location.hash")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        """Wait until the page has drawn its next frame."""
        self.run("return new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def each(self, selector, expression):
        """Evaluate JavaScript for each `element` that matches."""
        script = f"return [...document.querySelectorAll(arguments[0])].map(element => {expression})"
        return self.run(script, selector)

    def texts(self, selector):
        return self.each(selector, "element.innerText ?? element.textContent")

    def text(self, selector):
        return self.texts(selector)[0]

    def count(self, selector):
        return len(self.each(selector, "0"))

    def box(self, selector):
        """Return an element's place on the screen, with `left`, `top`, `width` and so on."""
        return self.each(selector, "element.getBoundingClientRect().toJSON()")[0]

    def scroll_to(self, selector):
        """Bring an element to the middle of the screen, and return its centre there."""
        element = self.driver.find_element(By.CSS_SELECTOR, selector)
        script = """
            arguments[0].scrollIntoView({block: "center", inline: "center"});
            const {x, y, width, height} = arguments[0].getClientRects()[0];
            return [x + width / 2, y + height / 2];
        """
        return tuple(self.run(script, element))

    def click(self, selector):
        self.click_at(self.scroll_to(selector))

    def click_at(self, place):
        if self.screen == "narrow":
            self.touch([place])
        else:
            self.drag([place])

    def drag(self, path):
        """Press the mouse at a path's first place, and release it at the last."""
        self._perform(_stroke("mouse", "mouse", path))

    def touch(self, *paths):
        """Move a finger along each path, all at once."""
        self._perform(*(_stroke(f"finger {n}", "touch", path) for n, path in enumerate(paths)))

    def _perform(self, *strokes):
        self.driver.execute(Command.W3C_ACTIONS, {"actions": strokes})
        self.settle()

    def wheel(self, place, pixels, with_control=False):
        actions = ActionChains(self.driver, duration=0)
        if with_control:
            actions.key_down(Keys.CONTROL)
        actions.scroll_from_origin(ScrollOrigin.from_viewport(*map(round, place)), 0, pixels)
        if with_control:
            actions.key_up(Keys.CONTROL)
        actions.perform()
        self.settle()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def type_over(self, selector, *keys):
        """Replace what a field holds, by typing."""
        self.click(selector)
        self.each(selector, "element.select()")
        self.press(*keys)

    def save(self, selector):
        """Click a button that saves a file, and return the file."""
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        self.click(selector)

        def finished_file():
            files = list(self.downloads.iterdir())
            is_whole = len(files) == 1 and files[0].suffix in (".csv", ".png", ".svg")
            return is_whole and files[0].stat().st_size and files[0]

        return wait_until(finished_file)

    def printed(self):
        """Return the page as a PDF's bytes."""
        return base64.b64decode(self.driver.print_page(PrintOptions()))


def _stroke(name, pointer_type, path):
    first, *rest = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in path)
    actions = [
        first | {"duration": 0},
        {"type": "pointerDown", "button": 0},
        *(move | {"duration": 20} for move in rest),
        {"type": "pointerUp", "button": 0},
    ]
    parameters = {"pointerType": pointer_type}
    return {"type": "pointer", "id": name, "parameters": parameters, "actions": actions}
