"""The command line of a rule's script: `SCRIPT SETTINGS_JSON [PATH ...]`.

Standard error is the job's log. Standard output reaches the user, so it carries only lines that
start with `ERROR_PREFIX` or `NOTE_PREFIX`.
"""

import json
import logging
import sys
from collections.abc import Callable
from pathlib import Path

from scnormbench.errors import ExpectedError

ERROR_PREFIX, NOTE_PREFIX = "error: ", "note: "


def run_job(function: Callable[..., None]) -> None:
    """Call `function(*paths, **settings)`."""
    logger = logging.getLogger("scnormbench")
    for stream in (sys.stdout, sys.stderr):
        handler = logging.StreamHandler(stream)
        handler.setFormatter(logging.Formatter(NOTE_PREFIX + "%(message)s"))
        logger.addHandler(handler)
    try:
        function(*map(Path, sys.argv[2:]), **json.loads(sys.argv[1]))
    except ExpectedError as error:
        message = ERROR_PREFIX + " ".join(str(error).split())
        print(message, flush=True)
        sys.exit(message)
