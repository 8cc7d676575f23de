"""Tables and progress on a terminal. Rich loads on first use, so JSON output does not wait for it."""

import io
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from fabric.model.errors import printable
from fabric.model.findings import Finding

Status = Callable[[str], None]


def flag_of(field: str) -> str:
    return "--" + field.replace("_", "-")


def with_flags(finding: Finding) -> str:
    """Word a finding, with the flags that apply its remedy where it has one."""
    flags = (f"{flag_of(field)} {'auto' if value is None else value}" for field, value in finding.fix.items())
    return f"{finding} Flags: {' '.join(flags)}" if finding.fix else str(finding)


def table(rows: Sequence[Sequence[str]], *, numbers: bool = False) -> str:
    """Align rows in columns, without wrapping. With `numbers`, all columns but the first are flush right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid, out = Table.grid(padding=(0, 2)), io.StringIO()
    for column in range(len(rows[0])):
        grid.add_column(justify="right" if numbers and column else "left", no_wrap=True)
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    Console(file=out, width=1_000_000, color_system=None).print(grid)
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())


def records_table(records: Sequence[Mapping[str, str]], *, numbers: bool = False) -> str:
    """Align records in columns, under their keys as headings."""
    return table([list(records[0]), *(list(record.values()) for record in records)], numbers=numbers)


@contextmanager
def status_line() -> Iterator[Status]:
    """Show what a long command is doing on one line, which is gone afterwards. Pipes and log files get none."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda text: status.update(Text(text))
