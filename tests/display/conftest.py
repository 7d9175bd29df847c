import shutil

import pytest


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def page(request):
    """A page in each browser whose driver is on the path."""
    browsers = pytest.importorskip("display.browsers")
    driver = browsers.DRIVERS[request.param]
    if not shutil.which(driver):
        pytest.skip(f"{driver} is not on the path")
    with browsers.start(request.param) as browser:
        yield browsers.Page(browser)
