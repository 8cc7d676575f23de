"""What the server keeps of one browser tab between runs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from fabric.planning.history import History
from fabric.planning.workspace import Workspace
from fabric.ui.screens import Screen


@dataclass(frozen=True)
class Notice:
    """A message that shows until the workspace next changes. One about a file keeps the names that the file uses."""

    text: str
    is_error: bool = False
    undo: Workspace | None = None
    is_about_file: bool = False


@dataclass
class Mirrored:
    """What a mirroring widget last showed or reported."""

    key: str
    value: object
    labels: object
    since_run: int
    is_reporting: bool = False


@dataclass
class Box:
    """A box to type in. It shows `text`, which is `value` unless the typing was refused."""

    key: str
    value: str
    text: str
    refusal: str = ""
    # The number of its last assignment, and for each earlier text that of the assignment which replaced it.
    assigned: int = 0
    replaced: dict[str, int] = field(default_factory=dict)


@dataclass
class Session:
    history: History
    screen: Screen
    # What each page shows of the workspace, such as its open tab.
    views: defaultdict[Screen, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    notice: Notice | None = None
    # A link that could not be read whole stays in the address bar until something is changed.
    keep_url: bool = False
    next_screen: Screen | None = None
    widgets: dict[str, Mirrored] = field(default_factory=dict)
    boxes: dict[str, Box] = field(default_factory=dict)
    editions: Iterator[int] = field(default_factory=lambda: count(1))
    # The last assignment to any box, the last that the browser has seen, and the keys under which it says so.
    assigned: int = 0
    seen: int = 0
    receipts: set[str] = field(default_factory=set)
    # The names of the loaded files that the link cannot hold, by their use.
    uploads: dict[str, str] = field(default_factory=dict)
    # The slider that made the last change and when, and whether it is making the next.
    last_slide: tuple[str, float] = ("", 0)
    is_sliding_on: bool = False
    finished_runs: int = 0

    @property
    def workspace(self) -> Workspace:
        return self.history.present

    def forget_widgets(self) -> None:
        """Forget a page's widgets.

        On another page Streamlit would make new ones of the same keys, at their defaults.
        """
        self.widgets.clear()
        self.boxes.clear()
