"""Text on the page. Streamlit reads most strings as Markdown, and a user's text must not be."""

import re

_MARKDOWN_SIGNS = re.compile(r"([\\`*_{}\[\]<>#|~$:])")


def escaped(text: str) -> str:
    """Our own words, with nothing taken for markup."""
    return _MARKDOWN_SIGNS.sub(r"\\\1", text)


def message(text: str) -> str:
    """A message whose quoted parts are a user's. Only a code span also stops links and arrows."""
    parts = re.split(r'"([^"]*)"', text)
    return "".join(_code_span(part) if place % 2 else escaped(part) for place, part in enumerate(parts))


def _code_span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    # Streamlit rewrites icon codes before it parses the Markdown.
    return f"{fence} {text.replace(':material/', ':' + chr(0x2060) + 'material/')} {fence}"
