"""The verdict's sentence on a design that trains slower than the baseline."""

from types import SimpleNamespace

import pytest

from fabric import Design
from fabric.planning.study import Study
from fabric.planning.training import Outcome
from fabric.views.training.verdict import verdict_sentence


def outcome(days_with_full_overlap, days):
    estimate = SimpleNamespace(
        days=lambda overlap=None: days_with_full_overlap if overlap == "full" else days,
        setting=SimpleNamespace(model=SimpleNamespace(name="Llama 3.1 70B")),
    )
    return Outcome(Study(Design(name="Thin")), estimate, None)


@pytest.mark.parametrize(
    ("days", "pace"),
    [((30, 31), "up to 1 day"), ((30, 33), "up to 3 days"), ((31, 31), "1 day"), ((30.5, 31), "0.5 to 1 days")],
)
def test_the_days_lost_read_as_a_sentence(days, pace):
    assert verdict_sentence(outcome(*days), outcome(30, 30)) == f"Thin trains Llama 3.1 70B {pace} slower"
