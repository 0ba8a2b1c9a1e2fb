"""Loaded at every start of the sandbox's Python. Whatever would come from the workspace comes from its copy."""

import os
import site
import sys

_installed = False


def install(settings):
    # site reads the .pth files of a virtual environment twice.
    global _installed
    if _installed:
        return
    _installed = True
    guard(settings.get("rules") or os.environ.get("CLOSED_LOOP_RULES", ""))
    finder = CopyFinder(settings)
    # The real environment's own .pth files may import the project, and may put a finder before ours.
    sys.meta_path.insert(0, finder)
    for folder in settings["sites"]:
        site.addsitedir(folder)
    sys.meta_path.remove(finder)
    sys.meta_path.insert(0, finder)
    sys.path[:] = [finder.folder_in_copy(entry) for entry in sys.path]
    # The runners' hook comes by PYTHONPATH too, which a command can replace or switch off.
    startup = os.environ.get("CLOSED_LOOP_PYTHON_STARTUP")
    if startup:
        with open(startup, encoding="utf-8") as file:
            exec(compile(file.read(), startup, "exec"), {"__file__": startup, "__name__": "closed_loop_startup"})


def guard(rules_file):
    """The rules are there only for a run that is to be guarded."""
    if os.path.exists(rules_file):
        sys.path.append(os.path.dirname(__file__))
        try:
            import closed_loop_guard
        finally:
            sys.path.pop()
        closed_loop_guard.install(rules_file)


def below(folder, path):
    """`path` relative to `folder`, or None when it is outside."""
    if (os.path.normcase(path) + os.sep).startswith(os.path.normcase(folder) + os.sep):
        return path[len(folder) + 1 :]
    return None


class CopyFinder:
    """Asks the other finders, and moves their answer. Editable installs each redirect imports in their own way."""

    def __init__(self, settings):
        self.workspace = settings["workspace"]
        self.copy = settings["copy"]
        self.installed = settings["installed"]
        self.environments = [folder for folder in settings["environments"] if below(self.workspace, folder)]
        self.asking = set()
        self.real_folders = {}

    def find_spec(self, name, path=None, target=None):
        spec = self.ask_others(name, path, target)
        if spec is None:
            return None
        if spec.has_location:
            return self.moved(name, spec)
        folders = list(spec.submodule_search_locations or [])
        moved = [self.folder_in_copy(folder) for folder in folders]
        if moved != folders:
            spec.submodule_search_locations = moved
        return spec

    def ask_others(self, name, path, target):
        # Some finders look the same name up again.
        if name in self.asking:
            return None
        self.asking.add(name)
        try:
            for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []:
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    return spec
            return None
        finally:
            self.asking.discard(name)

    def moved(self, name, spec):
        relative, is_installed = self.source_of(spec.origin)
        if relative is None:
            return spec
        origin = os.path.join(self.copy, relative)
        if not os.path.exists(origin):
            real = os.path.join(self.workspace, relative)
            if is_installed and not os.path.exists(real):
                return spec  # The build generated it.
            raise ModuleNotFoundError("No module named %r: %s is not in the sandbox" % (name, real), name=name)
        from importlib.util import spec_from_file_location

        folders = spec.submodule_search_locations
        if folders is not None:
            folders = [os.path.dirname(origin)] + (list(folders) if is_installed else [])
        return spec_from_file_location(name, origin, submodule_search_locations=folders)

    def folder_in_copy(self, folder):
        relative = self.source_of(folder)[0] if os.path.isabs(folder) else None
        if relative is None:
            return folder
        moved = os.path.normpath(os.path.join(self.copy, relative))
        return moved if os.path.exists(moved) else folder

    def source_of(self, path):
        """The workspace-relative source that `path` is or was installed from, and whether it was installed."""
        real = self.real_path(path)
        for package, source in self.installed:
            rest = below(package, real)
            if rest is not None:
                return os.path.normpath(os.path.join(source, rest)), True
        relative = below(self.workspace, real)
        if relative is None or any(below(folder, real) is not None for folder in self.environments):
            return None, False
        return relative, False

    def real_path(self, path):
        """Every import asks, and most modules share a few folders."""
        folder, name = os.path.split(path)
        if not os.path.isabs(folder) or not name.endswith(".py") or os.path.islink(path):
            return os.path.realpath(path)
        if folder not in self.real_folders:
            self.real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self.real_folders[folder], name)
