"""Starts a headless browser. Run as a script, it draws the README's picture."""

import shutil
import subprocess
import sys
import tempfile
from base64 import b64decode
from pathlib import Path

from selenium import webdriver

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
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):  # containers need the last two
        options.add_argument(flag)
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def resize(browser, width, height, scale=1):
    """A window has a least width, which a viewport has not."""
    viewport = {"width": width, "height": height}
    browser.browsing_context.set_viewport(
        context=browser.current_window_handle, viewport=viewport, device_pixel_ratio=scale
    )


if __name__ == "__main__":
    sentence = " ".join(sys.argv[1:]) or "The plan to leave failed ."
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
