"""Lets `python -m epistudio` stand for the `epistudio` command."""

import sys

from .cli import main

sys.exit(main())
