"""Where the app's own files are: beside the package in a checkout, inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

# An editable install leaves a lone app.py in _app, so the pages decide.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app" / "pages").is_dir() else _PACKAGE.parent
DATA_DIR = APP_ROOT / "data"
