"""Undo what terminals, bug trackers and chats do to a tool's output."""

import html
import re
import unicodedata

# A terminal's escape arrives raw, spelled out, replaced or dropped.
_COLOUR = re.compile(r"(?:\x1b|\\(?:x1[bB]|u001[bB]|033|e)|\^\[|[\ufffd␛←]|ESC)\[[0-9;?]{0,20}[A-Za-z]|\[[0-9;]{1,20}m")
_SPELLED = {"\\t": "\t", "\\n": "\n", "\\r": "", '\\"': '"', "\\_": "_", "^I": "\t", "<br>": "\n"}
_SPELLING = re.compile("|".join(map(re.escape, _SPELLED)))
_QUOTE_MARKS = re.compile(r"^(?:[ \t]{0,20}>)+", re.MULTILINE)
_MARKUP = str.maketrans(dict.fromkeys("|│`*", " ") | dict.fromkeys("\u200b\ufeff", "") | {"–": "-", "“": '"', "”": '"'})


def clean(text: str) -> str:
    if "<system" not in text:
        text = html.unescape(text)
    text = _SPELLING.sub(lambda match: _SPELLED[match[0]], _COLOUR.sub("", text))
    text = "\n".join(unicodedata.normalize("NFKC", text).splitlines())
    return _QUOTE_MARKS.sub("", text).translate(_MARKUP)
