"""Starts a headless browser, and looks at a page in it. Run as a script, it draws the README's picture."""

import io
import math
import os
import shutil
import subprocess
import sys
import tempfile
from base64 import b64decode
from pathlib import Path

import pypdf
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

DRIVERS = {"chromium": "chromedriver", "firefox": "geckodriver"}


def start(name):
    """Selenium is given the driver's path, so it downloads nothing."""
    driver = shutil.which(DRIVERS[name])
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("--headless")
        options.enable_bidi = True
        return webdriver.Firefox(options, webdriver.FirefoxService(driver))
    options = webdriver.ChromeOptions()
    options.add_argument("--headless")
    options.add_argument("--disable-dev-shm-usage")  # a container has little shared memory
    for service in ("background-networking", "component-update", "sync"):  # the pages are local files
        options.add_argument(f"--disable-{service}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root with it
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def resize(browser, width, height, scale=1):
    """A window has a least width, which a viewport has not."""
    viewport = {"width": width, "height": height}
    browser.browsing_context.set_viewport(
        context=browser.current_window_handle, viewport=viewport, device_pixel_ratio=scale
    )


class Page:
    def __init__(self, browser):
        self.browser, self.js, self.size = browser, browser.execute_script, None

    def open(self, path, address="", width=1280, height=680):
        if self.size != (width, height):
            resize(self.browser, width, height)
        self.size = width, height
        self.browser.get("about:blank")
        self.browser.get(path.as_uri() + address)
        return self

    def each(self, selector, expression="e.textContent"):
        return self.js(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector
        )

    def text(self, selector):
        return self.each(selector, "e.innerText")[0]

    def nodes(self, selector):
        return self.each(selector, "+e.dataset.node")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, key):
        self.browser.switch_to.active_element.send_keys(key)

    def is_in_view(self, selector):
        """Whether both ends of each match are on the screen, and not hidden by the edge of a pane."""
        seen = self.each(
            selector,
            "(box => [box.left + 2, box.right - 2].every(x => e.contains("
            "document.elementFromPoint(x, (box.top + box.bottom) / 2))))(e.getBoundingClientRect())",
        )
        return bool(seen) and all(seen)

    def is_no_wider_than_the_screen(self):
        return self.js("return document.documentElement.scrollWidth <= innerWidth")

    def wait_until(self, condition):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def printed(self, least_points):
        """The text that is at least this large on paper."""
        legible = []

        def visit(text, user, matrix, font, size):
            if size * math.hypot(*user[:2]) * math.hypot(*matrix[:2]) >= least_points:
                legible.append(text)

        for sheet in pypdf.PdfReader(io.BytesIO(b64decode(self.browser.print_page()))).pages:
            sheet.extract_text(visitor_text=visit)
        return " ".join(" ".join(legible).split())


if __name__ == "__main__":
    sentence = " ".join(sys.argv[1:]) or "The attempt to leave ended ."
    with tempfile.TemporaryDirectory() as folder, start("chromium") as browser:
        page = Path(folder, "steps.html")
        subprocess.run([sys.executable, "-m", "refparse", "explain", sentence, "--html", page], check=True)
        resize(browser, 860, 900)
        browser.get(page.as_uri())
        if "overrules" not in browser.find_element("id", "verdict").text:
            sys.exit("no step is overruled: give another sentence as the argument")
        resize(browser, 860, round(browser.find_element("tag name", "body").rect["height"]) + 32, scale=1.5)
        picture = browser.browsing_context.capture_screenshot(context=browser.current_window_handle)
        (Path(__file__).parents[2] / "docs" / "explain.png").write_bytes(b64decode(picture))
