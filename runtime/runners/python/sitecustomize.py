"""Attaches Closed Loop to pytest or unittest when one is imported. Every Python of the command loads this file."""

import os
import sys

_FOLDER = os.path.dirname(os.path.abspath(__file__))
_HOOKS = {"_pytest.config": "closed_loop_pytest", "unittest.runner": "closed_loop_unittest"}


class _AfterImport(object):
    def find_spec(self, name, path=None, target=None):
        hook = _HOOKS.pop(name, None)
        if hook is None:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return None
        execute = spec.loader.exec_module

        def execute_and_attach(module):
            execute(module)
            if _FOLDER not in sys.path:
                sys.path.append(_FOLDER)
            __import__(hook).attach(module)

        spec.loader.exec_module = execute_and_attach
        return spec


def _load_hidden_sitecustomize():
    """This file stands in front of the environment's own, which must still run."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", own)


_load_hidden_sitecustomize()
if sys.version_info >= (3, 6) and "CLOSED_LOOP_REQUEST" in os.environ:
    sys.meta_path.insert(0, _AfterImport())
