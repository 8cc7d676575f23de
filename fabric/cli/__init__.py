"""The `fabric-planner` command. Bad input exits 2 with one message and no other output."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence

# Enough that the libraries which a command loads late are not searched for garbage either.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    # Libraries turn a Ctrl-C during their import into tracebacks of their own, so until they are in it just ends us.
    is_own_process = arguments is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if is_own_process:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        # Imports make no garbage, yet the collector would look through all their objects again and again.
        gc.disable()
        # Pydantic would search every installed package for plugins.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
        # Our matrices are small, and the threads that NumPy would start for them spin while the rest loads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from fabric.cli.commands import make_parser
    from fabric.model.errors import FabricError

    arguments = sys.argv[1:] if arguments is None else arguments
    parser = make_parser(arguments)
    try:
        if is_own_process:
            gc.freeze()
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            gc.enable()
            # Spares the last collection, of memory that is about to be returned whole.
            atexit.register(gc.freeze)
            # From here on, being stopped unwinds the stack, which removes a half-written output.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        options = parser.parse_args(arguments)
        return int(options.run(options) or 0)
    except FabricError as error:
        print(f"fabric-planner: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as head, has all it wants.
        return 0
    except KeyboardInterrupt:
        return 130
