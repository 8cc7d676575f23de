"""Requests in text: a line of options, a batch script, or a list of jobs."""

import re
import shlex
import textwrap
from collections.abc import Iterator

from fabric.formats.slurm.sbatch import request_from
from fabric.jobs.limits import MAX_LISTED_JOBS, MAX_NODES, MAX_OPTION_CHARACTERS
from fabric.jobs.slurm.request import Request
from fabric.model.errors import FabricError

DIRECTIVE = re.compile(r"#SBATCH\b")
OTHER_DIRECTIVE = re.compile(r"#(PBS|BSUB|SLURM)\s+-")
# The shell starts a comment only at a word; sbatch does so anywhere.
_SHELL_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""")
_DIRECTIVE_COMMENT = re.compile(r"""("[^"]*"|'[^']*'|\\.)|#.*""")
_TYPOGRAPHY = str.maketrans("“”‘’\u00a0\u202f", "\"\"''  ", "\u200b\ufeff")
_EXAMPLE = "Write options like -N4 --gpus-per-node=8, or a batch script with #SBATCH lines."


def parse_request(text: str) -> Request:
    """One job, from sbatch options on any number of lines, or from a batch script."""
    lines = script_lines(text)
    if is_script(lines):
        return _script_request(lines)
    words = [word for _, line in _joined(lines) for word in _words(line)]
    if not words:
        raise FabricError(f"No option is given. {_EXAMPLE}")
    return request_from(words)


def parse_jobs(text: str) -> list[Request]:
    """Read a list of jobs, one to a line. A batch script is one job."""
    lines = script_lines(text)
    if is_script(lines):
        return [_script_request(lines)]
    requests: list[Request] = []
    named_nodes = 0
    for number, line in _joined(lines):
        try:
            if words := _words(line):
                requests.append(request_from(words))
                named_nodes += len(requests[-1].nodelist) + len(requests[-1].exclude)
            if len(requests) > MAX_LISTED_JOBS or named_nodes > 10 * MAX_NODES:
                raise FabricError(
                    f"A list holds at most {MAX_LISTED_JOBS:,} jobs, which name {10 * MAX_NODES:,} nodes. Split it."
                )
        except FabricError as error:
            raise FabricError(f"Line {number}: {error}") from None
    if not requests:
        raise FabricError(f"No job is listed. {_EXAMPLE}")
    return requests


def script_lines(text: str) -> list[str]:
    """Text copied from a wiki or a chat loses its fences, and the margin that all its lines share."""
    lines = ("" if line.startswith("```") else line.rstrip() for line in text.translate(_TYPOGRAPHY).splitlines())
    return textwrap.dedent("\n".join(lines)).split("\n")


def is_script(lines: list[str]) -> bool:
    lines = [line.lstrip() for line in lines if line]
    return any(map(DIRECTIVE.match, lines)) or (bool(lines) and lines[0].startswith("#!"))


def _joined(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Lines, with those that end in a backslash joined to the next, and the number of the first."""
    parts = []
    for number, line in enumerate([*lines, ""], start=1):
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\") or line.lstrip().startswith("#"):
            yield number - len(parts) + 1, " ".join(parts)
            parts = []


def _words(line: str, comment: re.Pattern[str] = _SHELL_COMMENT) -> list[str]:
    if len(line) > MAX_OPTION_CHARACTERS:
        raise FabricError(f"The line has more than {MAX_OPTION_CHARACTERS:,} characters. Shorten it.")
    try:
        return shlex.split(comment.sub(lambda found: found[1] or "", line))
    except ValueError:
        raise FabricError("A quotation mark never closes, or a backslash ends the line. Close or remove it.") from None


def directive_words(line: str) -> list[str]:
    return _words(line.removeprefix("#SBATCH"), _DIRECTIVE_COMMENT)


def _script_request(lines: list[str]) -> Request:
    """sbatch reads #SBATCH lines that are not indented, up to the first command."""
    words, warnings, indented = [], [], []
    first_command = named_nodes = 0
    for number, line in enumerate(lines, start=1):
        if not DIRECTIVE.match(line.lstrip()):
            first_command = first_command or (number if line and not line.lstrip().startswith("#") else 0)
            if not first_command and (other := OTHER_DIRECTIVE.match(line)):
                warnings.append(f"sbatch also reads #{other[1]} lines, which are not modelled.")
        elif first_command:
            warnings.append(f"sbatch ignores line {number} and later #SBATCH lines: line {first_command} is a command.")
            break
        elif not DIRECTIVE.match(line):
            indented.append(number)
        else:
            try:
                on_line = directive_words(line)
                request = request_from(on_line, in_script=True)
                named_nodes += len(request.nodelist) + len(request.exclude)
                if named_nodes > 2 * MAX_NODES:
                    raise FabricError(f"The script names more than {2 * MAX_NODES:,} nodes. Keep one -w and one -x.")
            except FabricError as error:
                raise FabricError(f"Line {number}: {error}") from None
            words += on_line
    if indented:
        warnings.append(f"sbatch ignores line {indented[0]} and any other indented #SBATCH line. Remove the indent.")
    elif not words:
        warnings.append("The script has no #SBATCH line before its first command, so it asks for one CPU.")
    return request_from(words, warnings, in_script=True)
