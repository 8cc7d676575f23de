"""The app runs outside the checkout, and by Streamlit's own command."""

import shutil
import subprocess
import sys

import pytest

from fabric.ui.screens import SCREENS
from tests.support.browser import ROOT, serving


def assert_every_page_opens(visit, url):
    visitor = visit(url)
    assert visitor.metrics()["Bisection"] == "3,600 GB/s"
    for screen in SCREENS[1:]:
        visitor.go(f"{url}/{screen.url_path}")
        assert visitor.headline.count() == 1
        assert visitor.page.get_by_test_id("stException").count() == 0


def test_streamlit_run(visit):
    with serving(
        [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port"]
    ) as url:
        assert_every_page_opens(visit, url)


def test_wheel_built_from_a_git_url(visit, tmp_path):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, f"git+{ROOT.as_uri()}", "--wheel-dir", tmp_path], check=True)
    subprocess.run([*pip, "install", *offline, *tmp_path.glob("*.whl"), "--target", tmp_path / "site"], check=True)
    assert {path.name for path in (tmp_path / "site").iterdir() if "dist-info" not in path.name} == {"bin", "fabric"}
    start = (
        "import sys; sys.path.insert(0, 'site'); import fabric.cli; from fabric.model.paths import APP_ROOT; "
        "assert APP_ROOT.name == '_app'; fabric.cli.main()"
    )
    with serving([sys.executable, "-c", start, "--no-browser", "--port"], cwd=tmp_path) as url:
        assert_every_page_opens(visit, url)
