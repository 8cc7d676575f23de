"""`python -m fabric` is the `fabric-planner` command."""

import sys

from fabric.cli import main

sys.exit(main())
