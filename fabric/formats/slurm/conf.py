"""The syntax that slurm.conf, topology.conf and gres.conf share."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fabric.jobs.limits import MAX_NODES
from fabric.jobs.slurm.hostlist import expand
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.findings import Finding

ReadFile = Callable[[str], str | None]
"""The text of one of the site's files, by its path within their folder; None if there is no such file."""

_COMMENT = re.compile(r"(?<!\\)#.*")
_INCLUDE = re.compile(r"include\s+(?!=)(.+)", re.IGNORECASE)
_PAIR = re.compile(r'\s*+(\w++)\s*+\+?=(?:\s++(?!\w+\s*=))?(?:"([^"]*+)"|((?:\[[^\[\]=]*+\]|\S)*+))')
_FEATURE = re.compile(r"feature\{(.+)\}")
_MOST_INCLUDES = 1_000
# Nodes recur in partitions, in gres.conf and on several leaves.
_MOST_NAMES = 25 * MAX_NODES


@dataclass(frozen=True)
class Line:
    """Keys are in lower case, in the order written. `stray` is what follows the last Key=Value."""

    place: str
    values: dict[str, str]
    stray: str

    @property
    def kind(self) -> str:
        return next(iter(self.values), "")

    def error(self, message: str) -> FileError:
        return FileError(f"{self.place}: {message}")

    def require_pairs(self) -> None:
        if self.stray:
            raise self.error(
                f"{quote(self.stray)} is not of the form Key=Value. Write lists without spaces, and # before a comment."
            )

    def number(self, key: str, default: int, least: int, most: int) -> int:
        text = self.values.get(key.lower(), str(default))
        if not re.fullmatch("[0-9]{1,10}", text) or not least <= int(text) <= most:
            raise self.error(f"{key} must be a whole number from {least} to {most:,}, not {quote(text)}.")
        return int(text)


class Reader:
    """Reads the files of one site, within one budget of names, and collects what there is to say about them."""

    def __init__(self, read: ReadFile) -> None:
        self._read = read
        self._names_left = _MOST_NAMES
        self._included: set[str] = set()
        self._cluster_name = "%c"
        self.features: dict[str, list[str]] = {}
        """The nodes that have each feature, once slurm.conf is read."""
        self.findings: list[Finding] = []
        self.missing_includes: list[Finding] = []

    def warn(self, what: str, file_name: str) -> None:
        self.findings.append(Finding(what, file_name))

    def has(self, file_name: str) -> bool:
        return self._read(file_name) is not None

    def lines(self, file_name: str) -> list[Line] | None:
        text = self._read(file_name)
        return None if text is None else list(self._parse(file_name, text, (file_name,)))

    def names(self, line: Line, key: str) -> list[str]:
        text = line.values.get(key, "")
        if "=" in text:
            raise line.error(f"{quote(text)} is no list of names. Put a space before each Key=, outside any quotes.")
        try:
            names = expand(text)
        except FabricError as error:
            raise line.error(str(error)) from None
        self.spend(line, max(len(names), len(text) // 8))
        if "feature{" not in text:
            return names
        groups = [self.features.get(found[1], []) if (found := _FEATURE.fullmatch(name)) else [name] for name in names]
        self.spend(line, sum(map(len, groups)))
        return [name for group in groups for name in group]

    def spend(self, line: Line, name_count: int) -> None:
        self._names_left -= name_count
        if self._names_left < 0:
            raise line.error(f"The files list more than {_MOST_NAMES:,} names in all. Check their ranges.")

    def _parse(self, file_name: str, text: str, open_files: tuple[str, ...]) -> Iterator[Line]:
        for number, statement in _statements(text):
            place = f"{file_name}, line {number:,}"
            if include := _INCLUDE.fullmatch(statement):
                yield from self._include(include[1].strip('"').replace("%c", self._cluster_name), place, open_files)
                continue
            values, end = {}, 0
            while pair := _PAIR.match(statement, end):
                values[pair[1].lower()], end = pair[2] or pair[3] or "", pair.end()
            self._cluster_name = values.get("clustername", self._cluster_name)[:64].lower()
            yield Line(place, values, statement[end:].strip())

    def _include(self, path: str, place: str, open_files: tuple[str, ...]) -> Iterator[Line]:
        """Only the site's folder is searched: /etc/slurm/conf.d/gpu.conf is found as conf.d/gpu.conf or gpu.conf."""
        parts = [part for part in re.split(r"[/\\:]", path) if part.strip(".") and part.isprintable()][-8:]
        for name in ("/".join(parts[start:]) for start in range(len(parts))):
            if name in open_files or name in self._included:
                raise FileError(f"{place}: {quote(name)} is included a second time. Remove one Include.")
            if (text := self._read(name)) is not None:
                self._included.add(name)
                if len(self._included) > _MOST_INCLUDES or len(open_files) > 20:
                    raise FileError(f"{place}: Includes go past {_MOST_INCLUDES:,} files or 20 levels. Merge some.")
                yield from self._parse(name, text, (*open_files, name))
                return
        what = f"{place} includes {quote(path)}, which is not among the files. What it sets is missing."
        self.missing_includes.append(Finding(what, place))
        self.warn(what, place)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Lines without comments, joined where they end in a backslash, each with the number of its first."""
    parts: list[str] = []
    for number, line in enumerate([*text.replace("\u200b", "").splitlines(), ""], start=1):
        line = _COMMENT.sub("", line).rstrip()
        # A list may go on after its comma on an indented line.
        line = line.lstrip() if parts and parts[-1].endswith(",") else line
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if statement := "".join(parts).strip():
                yield number - len(parts) + 1, statement
            parts = []
