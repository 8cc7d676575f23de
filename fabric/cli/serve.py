"""With no command: start the app."""

import argparse
import os
import runpy
import socket
import sys

from fabric.model.errors import FabricError, quote
from fabric.model.paths import APP_ROOT

_LOOPBACK = "127.0.0.1"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="port of the app (default: the first free one from 8501)")
    parser.add_argument("--address", default=_LOOPBACK, help="address to listen on (default: this machine only)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    _check_listening(options.address, options.port)
    no_screen = sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    settings = {
        "server.address": options.address,
        "server.port": options.port,
        "server.headless": str(options.no_browser or no_screen).lower(),
    }
    flags = [f"--{name}={value}" for name, value in settings.items() if value is not None]
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def _check_listening(address: str, port: int | None) -> None:
    if port is not None and not 0 < port < 65536:
        raise FabricError(f"--port cannot be {port}. Give 1 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        socket.create_server((address or "?", port or 0), family=family).close()
    except (OSError, UnicodeError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise FabricError(
            f"Cannot listen on {quote(address)}{f' port {port}' if port else ''}: {reason}. "
            "Choose another --port or --address."
        ) from None
