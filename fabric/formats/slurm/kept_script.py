"""What a workspace keeps of a batch script. Links and reports are shared, and a script may hold secrets."""

import re
import shlex
from collections.abc import Iterator

from fabric.formats.slurm.sbatch import MODELLED, NOT_MODELLED, full_name
from fabric.formats.slurm.scripts import DIRECTIVE, OTHER_DIRECTIVE, directive_words, is_script, script_lines
from fabric.model.errors import FabricError

COMMAND = ": a command, not kept in links"
_VALUE = "not-kept"
_HARMLESS = MODELLED | NOT_MODELLED | {"account", "error", "job-name", "output", "qos", "time", "time-min"}
_NEEDS_QUOTES = re.compile(r"""^$|[\s"'#\\]""")
_SHEBANG = re.compile(r"#!\s*\S*(?:\s+[a-z]{1,9}\b(?!=))?")


def kept_script(text: str) -> str:
    """Keep a script's #SBATCH lines, each where it stood, so that it reads the same. Plain options give no text."""
    if not is_script(lines := script_lines(text)):
        return ""
    kept = [_kept_line(line) for line in lines]
    end = max(place for place, line in enumerate(kept) if line not in ("", "#", COMMAND)) + 1
    return "\n".join(kept[:end] + [COMMAND] * (COMMAND in kept[end:])) + "\n"


def _kept_line(line: str) -> str:
    content = line.lstrip()
    indent = line.removesuffix(content)
    if DIRECTIVE.match(content):
        try:
            words = _kept_words(directive_words(content))
            return " ".join([f"{indent}#SBATCH", *(shlex.quote(w) if _NEEDS_QUOTES.search(w) else w for w in words)])
        except FabricError:
            # The line stays as unreadable as it was.
            return f"{indent}#SBATCH '{_VALUE}"
    if other := OTHER_DIRECTIVE.match(line):
        return f"{other[0]}{_VALUE}"
    if shebang := _SHEBANG.match(content):
        return indent + shebang[0]
    return "#" if content.startswith("#") else content and COMMAND


def _kept_words(words: list[str]) -> Iterator[str]:
    """Hide the values of options such as --export, --wrap and --mail-user, and those of a site's plugins."""
    is_harmless = True
    for word in words:
        name, equals, _ = word.partition("=")
        if word.startswith("--") and " " not in name:
            try:
                is_harmless = full_name(name[2:]) in _HARMLESS
            except FabricError:
                is_harmless = False
            yield word if is_harmless else name + (equals and f"={_VALUE}")
        elif re.match("-[A-Za-z]", word):
            is_harmless = True
            yield word
        else:
            yield word if is_harmless else _VALUE
