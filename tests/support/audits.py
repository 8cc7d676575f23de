"""The audit command, which exits with 1 on differences."""

import json
import tempfile
from pathlib import Path


def run_audit(run, *arguments):
    """The exit code and the JSON report."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        try:
            result = run("audit", *arguments, "--json", "-o", report)
            assert result.code == 0, result.err
        except SystemExit as stop:
            return stop.code, json.loads(report.read_text())
        return 0, json.loads(report.read_text())


def ends(link):
    return frozenset((link[f"{side}_device"], link[f"{side}_port"]) for side in "ab")
