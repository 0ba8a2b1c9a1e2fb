"""Attaches Closed Loop to pytest, unittest or Django when one is imported.

The sandbox's own interpreter runs this file too, for commands that replace PYTHONPATH.
"""

import gc
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


class AroundImport:
    """Hands the first import of a module to its hook, with the function that executes it."""

    closed_loop = True

    def __init__(self, hooks):
        self.hooks = hooks

    def find_spec(self, name, path=None, target=None):
        hook = self.hooks.pop(name, None)
        if hook is None:
            return None
        # The sandbox's finder stands behind this one, and pytest itself may be the project.
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return None
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: hook(execute, module)
        return spec


def attaching(name):
    def execute_and_attach(execute, module):
        execute(module)
        load(name).attach(module)

    return execute_and_attach


def execute_uncollected(execute, module):
    """pytest's own objects live to the end, and the collector would walk them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        execute(module)
        gc.freeze()
    finally:
        if was_enabled:
            gc.enable()


def load(name):
    sys.path.append(FOLDER)
    try:
        return __import__(name)
    finally:
        sys.path.pop()


def start():
    hooks = {
        "_pytest.config": attaching("closed_loop_pytest"),
        "unittest.runner": attaching("closed_loop_unittest"),
        "django.core.management": attaching("closed_loop_django"),
    }
    sys.meta_path.insert(0, AroundImport(hooks))
    request = load("closed_loop_report").read_request()
    if request.get("only"):
        if hasattr(gc, "freeze"):
            hooks["pytest"] = execute_uncollected
        if "TMPDIR" in os.environ:
            load("closed_loop_bytecode").cache_modules()
    if request.get("sampleMs"):
        load("closed_loop_watch").start(request)
    if "CLOSED_LOOP_WARM" in os.environ:
        # Before 3.8 nothing tells which files are read.
        if sys.version_info < (3, 8) or sys.implementation.name != "cpython":
            os._exit(1)
        load("closed_loop_warm").start(request["root"])


if "CLOSED_LOOP_REQUEST" in os.environ and not any(hasattr(finder, "closed_loop") for finder in sys.meta_path):
    start()
