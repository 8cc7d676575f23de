"""The app on loopback, and a real Chromium to use it with."""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from fabric.ui.screens import MENU

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_MS = int(os.environ.get("PATIENCE_MS", 60_000))
APP_COMMAND = (sys.executable, "-m", "fabric", "--no-browser", "--port")


def chromium_path():
    names = (os.environ.get("CHROMIUM", ""), "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command=APP_COMMAND, port=None, cwd=ROOT):
    """Run `command PORT`, and yield its address once it answers."""
    port = port or free_port()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([*map(str, command), str(port)], cwd=cwd, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while not _answers(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"The server did not start:\n{log.read()}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()
        log.seek(0)
        assert "Traceback" not in (output := log.read()), output


def _answers(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=2)
    try:
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def chromium(*flags):
    expect.set_options(timeout=PATIENCE_MS / 3)
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-quic", *flags]
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=arguments)
        yield browser
        browser.close()


class Visitor:
    """One person at the app, in a browser session of their own."""

    def __init__(self, browser, url, size=(1366, 768), theme="light"):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, color_scheme=theme)
        context.set_default_timeout(PATIENCE_MS)
        self.page = context.new_page()
        self.requests = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.go(url)

    def go(self, url):
        self.page.goto(url)
        self._wait_for_run(0)

    def reload(self):
        self.go(self.page.url)

    def close(self):
        self.page.context.close()

    def _wait_for_run(self, after):
        self.page.wait_for_function(
            """after => +document.getElementById('runs')?.textContent > after
                && document.querySelector('[data-test-script-state=notRunning]')
                && !document.querySelector('[data-testid=stSkeleton]')""",
            arg=after,
        )

    @contextmanager
    def rerun(self):
        """Wait, after the block, for the run that it caused."""
        before = int(self.page.locator("#runs").last.text_content())
        yield
        self._wait_for_run(before)

    def wait_for_charts(self):
        self.page.wait_for_function(
            """[...document.querySelectorAll('[data-testid=stPlotlyChart]')]
                .every(chart => chart.querySelector('.main-svg'))"""
        )

    def slider(self, label):
        return self.page.locator(f'input[type=range][aria-label="{label}"]')

    def press(self, label, key, times=1):
        for _ in range(times):
            with self.rerun():
                self.slider(label).press(key)

    def type(self, label, text):
        box = self.page.locator(f'input:not([type=range])[aria-label="{label}"]')
        with self.rerun():
            box.fill(str(text))
            box.press("Enter")

    def click(self, text, nth=0):
        with self.rerun():
            self.page.get_by_text(text, exact=True).locator("visible=true").nth(nth).click()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        with self.rerun():
            self.page.get_by_role("option", name=option, exact=True).click()

    def switch_to(self, title):
        """By the menu, opening the page's section if it is in one."""
        section = next(name for name, screens in MENU.items() if title in [screen.title for screen in screens])
        if section:
            self.page.get_by_test_id("stTopNavSection").filter(has_text=section).locator("visible=true").click()
        links = self.page.get_by_test_id("stTopNavDropdownLink" if section else "stTopNavLink")
        with self.rerun():
            links.filter(has_text=title).locator("visible=true").click()

    def download(self, label):
        self.page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).click()
        self.page.keyboard.press("Escape")
        return Path(download.value.path()).read_bytes()

    def upload(self, name, data):
        self.page.get_by_test_id("stPopoverButton").filter(has_text="Upload").click()
        self.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})
        expect(self.page.get_by_test_id("stAlert").filter(has_text=name)).to_be_visible()
        self._wait_for_run(0)
        self.page.keyboard.press("Escape")

    @property
    def headline(self):
        return self.page.locator("h1")

    def metrics(self):
        labels = self.page.get_by_test_id("stMetricLabel").all_inner_texts()
        values = self.page.get_by_test_id("stMetricValue").all_inner_texts()
        return dict(zip(map(str.strip, labels), map(str.strip, values), strict=True))

    def table(self):
        """The first table's cells, by the heading of their row."""
        rows = self.page.locator("table.sheet").first.evaluate(
            "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))"
        )
        return {row[0]: row[1:] for row in rows}
