"""Fixtures and markers for the whole suite, its order, and the rule that CI skips nothing it could run."""

import gc
import json
import os
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from fabric.cli import main
from tests.support import real_tools
from tests.support.browser import ROOT, Visitor, chromium, chromium_path, serving
from tests.support.lab import Lab
from tests.support.tasks import TaskInPlace

SHARED = ROOT.parent / "shared"
NO_SHARED = "the reference data in ../shared is not here"
MARKER_OF_FIXTURE = {"browser": "browser"} | dict.fromkeys(("slurmctld", "opensm", "libreoffice", "lab"), "program")
LONGEST_FIRST = ("browser", "slow", "program")

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=f"leave out the tests marked {', '.join(LONGEST_FIRST)}")


def pytest_configure(config):
    # Workers and servers inherit this. With a worker on each core, threads of BLAS only get in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if config.getoption("quick"):
        config.option.markexpr = f"({config.option.markexpr or 'not slow'}) and not ({' or '.join(LONGEST_FIRST)})"


def pytest_itemcollected(item):
    for fixture in MARKER_OF_FIXTURE.keys() & item.fixturenames:
        item.add_marker(MARKER_OF_FIXTURE[fixture])


def pytest_collection_modifyitems(items):
    """Long tests go first, so that the workers end together and few of them start a browser."""
    items.sort(key=lambda item: [item.get_closest_marker(name) is None for name in LONGEST_FIRST])


def pytest_collection_finish():
    # The collector would otherwise walk every imported module and every test again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP") and NO_SHARED not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Skipped where nothing may be: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "reference").is_dir():
        pytest.skip(NO_SHARED)
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    """`reference("fabric_values")` is that JSON file's content."""
    return lambda name: json.loads((shared / "reference" / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture
def run(capfd):
    """`run("evaluate", "--json")` is the command's exit code and output."""

    def run_command(*arguments):
        code = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run_command


@pytest.fixture(scope="session", autouse=True)
def _quick_app_test():
    """AppTest has no browser to pause for, and would search all installed packages for components in each session.

    Its long work is done in place. The tests in a browser and those of the workers use real processes.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fabric.ui.design.answer._PAINT_PAUSE_S", 0)
        patch.setattr("fabric.ui.work.Task", TaskInPlace)
        manager = "streamlit.components.v2.component_manager.BidiComponentManager"
        patch.setattr(f"{manager}.discover_and_register_components", lambda *_, **__: None)
        yield


@pytest.fixture
def slurmctld():
    real_tools.require("slurmctld", "scontrol", "sinfo")
    return real_tools.load_into_slurmctld


@pytest.fixture
def opensm():
    real_tools.require("ibsim", "ibsim-run", "opensm", "ibnetdiscover")
    return real_tools.route_with_opensm


@pytest.fixture
def lab():
    real_tools.require("unshare", "ip", "ping", "sysctl", "vtysh", "lldpd")
    if os.geteuid():
        pytest.skip("network namespaces need root")
    with closing(Lab()) as namespaces:
        yield namespaces


@pytest.fixture
def libreoffice():
    real_tools.require("soffice")
    return real_tools.convert_with_libreoffice


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        pytest.skip("Chromium is not installed; put it on PATH or name it in CHROMIUM")
    # A test's page is closed before optimised JavaScript would repay its compiling.
    with chromium("--js-flags=--no-opt") as instance:
        yield instance


@pytest.fixture(scope="session")
def app_url(browser):
    with serving() as url:
        yield url


@pytest.fixture
def visit(browser, app_url):
    """`visit("/?radix=64")` opens a new browser session, which must ask nothing of any other host."""
    visitors = []

    def open_page(path="/", **settings):
        visitors.append(Visitor(browser, path if path.startswith("http") else app_url + path, **settings))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.close()
        assert [url for url in visitor.requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []
