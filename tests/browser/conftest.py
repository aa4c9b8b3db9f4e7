import os

import pytest

from tools.browser import find_chromium, launch_chromium


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        if os.environ.get("MLR_REQUIRE_BROWSER") == "1":
            pytest.fail("MLR_REQUIRE_BROWSER=1, but there is no Chromium on PATH")
        pytest.skip("there is no Chromium on PATH")
    with launch_chromium() as browser:
        yield browser
