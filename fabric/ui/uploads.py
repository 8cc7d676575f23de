"""Uploads. Each is read beside the page's runs, so a control touched meanwhile does not lose it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import streamlit as st

from fabric.model.errors import FabricError, FileError, quote
from fabric.model.limits import MAX_FILE_MBYTE
from fabric.ui import state, text, work
from fabric.ui.session import Notice

_Content = TypeVar("_Content")
_READINGS = "readings"


@dataclass(frozen=True)
class _Reading(Generic[_Content]):
    file_name: str
    content: Callable[[], _Content]
    use: Callable[[_Content, str], None]


def file_box(
    label: str,
    name: str,
    read: Callable[[Any], _Content],
    use: Callable[[_Content, str], None],
    most_mbyte: int = MAX_FILE_MBYTE,
    *,
    in_worker: bool = False,
    several: bool = False,
) -> None:
    """Draw an uploader. `read` runs in another thread, without the session; `use` gets its result and the name.

    A file that may take long is read `in_worker`, and `read` must then be fit for `work.result`.
    `read` takes a file's bytes or, where `several` may be chosen, the bytes of each by its name.
    """
    # A new key empties the uploader, so that the same file can be loaded again once mended.
    counter = f"{name} uploads"
    key = f"{name} upload {st.session_state.setdefault(counter, 0)}"

    def start() -> None:
        if chosen := st.session_state.get(key):
            content: Callable[[], _Content]
            files = chosen if several else [chosen]
            data = {file.name: file.getvalue() for file in files} if several else chosen.getvalue()
            file_name = files[0].name + f" and {len(files) - 1:,} more" * (len(files) > 1)
            mbyte = sum(file.size for file in files) / 2**20
            words = f"Reading {quote(file_name)}" + f" ({mbyte:,.0f} MB)" * (mbyte >= 1)
            if in_worker:
                content = partial(work.result, "upload", words, read, data, key=key, keep=0)
            else:
                content = _in_thread(words, read, data)
            st.session_state.setdefault(_READINGS, {})[key] = _Reading(file_name, content, use)
            st.session_state[counter] += 1

    most_mbyte = min(most_mbyte, st.get_option("server.maxUploadSize"))
    st.file_uploader(label, key=key, max_upload_size=most_mbyte, on_change=start, accept_multiple_files=several)


def _in_thread(words: str, read: Callable[[Any], _Content], data: object) -> Callable[[], _Content]:
    """Start reading, and return the function that waits for the content."""
    reader = ThreadPoolExecutor(1)
    content = reader.submit(read, data)
    reader.shutdown(wait=False)

    def wait() -> _Content:
        with st.spinner(text.message(words), show_time=True):
            return content.result()

    return wait


def finish_uploads() -> None:
    """Wait for each upload that is being read, and use it. Call this before the page is drawn."""
    readings: dict[str, _Reading[Any]] = st.session_state.get(_READINGS, {})
    for key, reading in list(readings.items()):
        try:
            _use(reading)
        except work.Stopped:
            state.session().notice = Notice(f"{quote(reading.file_name)} was not loaded: you stopped it.")
            del readings[key]
            st.rerun()
        except Exception:
            # A fault of ours must not block every later run. Streamlit's own interruptions are no Exception.
            readings.pop(key, None)
            raise
        readings.pop(key, None)


@state.action
def _use(reading: _Reading[Any]) -> None:
    try:
        reading.use(reading.content(), reading.file_name)
    except FabricError as error:
        raise FileError(f"{quote(reading.file_name)} was not loaded. {error}") from None
