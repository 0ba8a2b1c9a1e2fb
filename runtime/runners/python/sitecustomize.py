"""Every Python of the test command loads this file, through PYTHONPATH."""

import os
import sys


def _lead_to_copy():
    """A script can start an interpreter that is not the sandbox's, whose editable install leads to the workspace."""
    workspace, copy = os.environ.get("CLOSED_LOOP_WORKSPACE"), os.environ.get("CLOSED_LOOP_COPY")
    if not workspace or not copy or "closed_loop_overlay" in sys.modules:
        return
    sys.path.append(os.path.normpath(os.path.join(os.path.abspath(__file__), "..", "..", "..", "sandbox")))
    try:
        import closed_loop_overlay
    finally:
        sys.path.pop()
    sites = [folder for folder in sys.path if folder.endswith("-packages")]
    own = [os.path.realpath(folder) for folder in [sys.prefix, sys.base_prefix, os.path.dirname(__file__)] + sites]
    closed_loop_overlay.install(dict(workspace=workspace, copy=copy, sites=[], installed=[], environments=own))


def _start():
    if sys.version_info >= (3, 6):
        import closed_loop_startup  # noqa: F401

        _lead_to_copy()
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
