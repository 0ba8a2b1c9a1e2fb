"""Every Python of the test command loads this file, through PYTHONPATH."""

import os
import sys


def _start():
    if sys.version_info >= (3, 6):
        import closed_loop_startup  # noqa: F401
    # This file stands in front of the environment's own, which must still run.
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", own)


_start()
