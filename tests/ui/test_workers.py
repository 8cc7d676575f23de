import os
from contextlib import ExitStack
from functools import partial

import pytest

from fabric.model.errors import DesignError
from fabric.planning.design import Design
from fabric.ui import workers
from fabric.ui.workers import MOST_AT_ONCE, Task, WorkerLost
from tests.support.tasks import endless, until


def is_alive(process_id):
    try:
        os.kill(int(process_id), 0)
    except ProcessLookupError:
        return False
    return True


def outcome(call, owner=None):
    with (task := Task(call, owner)).watched():
        until(task.ended.is_set)
    return task.outcome


@pytest.fixture
def start():
    """Starts a task that is watched until the test ends."""
    with ExitStack() as stack:

        def start_task(call):
            task = Task(call, object())
            stack.callback(task.ended.wait)
            stack.callback(task.cancel)
            stack.enter_context(task.watched())
            return task

        yield start_task


@pytest.mark.slow
def test_work_is_done_in_another_process_which_serves_one_owner_and_then_ends(monkeypatch):
    first, again, other = (outcome(os.getpid, owner)[1] for owner in ("a", "a", "b"))
    assert first == again
    assert len({first, other, os.getpid()}) == 3
    monkeypatch.setattr(workers, "_IDLE_S", 0)
    assert outcome(os.getpid, "a")[1] == first
    until(lambda: not is_alive(first))


def test_errors_come_back():
    _, refusal = outcome(partial(Design, radix=1))
    assert (type(refusal), refusal.field) == (DesignError, "radix")
    assert "ZeroDivisionError" in str(outcome(partial(divmod, 1, 0))[1])
    assert isinstance(outcome(partial(os._exit, 1))[1], WorkerLost)


def test_a_task_that_nobody_watches_ends_with_its_process():
    with (task := Task(endless, None)).watched():
        process_id = until(lambda: task.words)
    until(task.ended.is_set)
    assert (task.outcome, is_alive(process_id)) == (None, False)


def test_long_work_waits_its_turn_and_small_work_does_not(start, monkeypatch):
    running = [start(endless) for _ in range(MOST_AT_ONCE)]
    process_ids = [until(lambda task=task: task.words) for task in running]
    with monkeypatch.context() as patch:
        patch.setattr(workers, "_OUT_OF_TURN_S", 0)
        first, second = start(endless), start(endless)
        until(lambda: first.has_tried and second.has_tried and not (first.is_running or second.is_running))
    assert (first.place_in_line, second.place_in_line) == (1, 2)
    monkeypatch.setattr(workers, "_OUT_OF_TURN_S", 600)
    assert outcome(partial(abs, -3)) == ("value", 3)

    running[0].cancel()
    until(lambda: first.words)
    assert (is_alive(process_ids[0]), second.place_in_line, second.is_running) == (False, 1, False)
