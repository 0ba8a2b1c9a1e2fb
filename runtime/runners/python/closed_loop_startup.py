"""Attaches Closed Loop to pytest or unittest when one is imported.

The sandbox's own interpreter runs this file too, for commands that replace PYTHONPATH.
"""

import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
HOOKS = {"_pytest.config": "closed_loop_pytest", "unittest.runner": "closed_loop_unittest"}


class AfterImport:
    closed_loop = True

    def find_spec(self, name, path=None, target=None):
        hook = HOOKS.pop(name, None)
        if hook is None:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return None
        execute = spec.loader.exec_module

        def execute_and_attach(module):
            execute(module)
            load(hook).attach(module)

        spec.loader.exec_module = execute_and_attach
        return spec


def load(name):
    sys.path.append(FOLDER)
    try:
        return __import__(name)
    finally:
        sys.path.pop()


if "CLOSED_LOOP_REQUEST" in os.environ and not any(hasattr(finder, "closed_loop") for finder in sys.meta_path):
    sys.meta_path.insert(0, AfterImport())
    if load("closed_loop_report").read_request().get("only") and "TMPDIR" in os.environ:
        load("closed_loop_bytecode").cache_modules()
