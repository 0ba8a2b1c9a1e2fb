"""Makes a virtual environment that borrows this interpreter's packages and imports the project from its copy.

Usage: python make_overlay.py WORKSPACE COPY OVERLAY
"""

import csv
import glob
import json
import os
import py_compile
import re
import shlex
import shutil
import site
import sys
import sysconfig
import venv
from urllib.parse import unquote, urlparse

from closed_loop_overlay import below

BORROWED = {"share", "etc"}
# pip's launcher is a small program, then the line that names its interpreter, then a zip archive of the script.
LAUNCHER_LINE = re.compile(rb"#![^\0\r\n]*python[^\0\r\n]*(?=[\r\n]+PK\x03\x04)", re.IGNORECASE)


def main(workspace, copy, overlay):
    venv.EnvBuilder(symlinks=os.name != "nt").create(overlay)
    packages = glob.glob(os.path.join(glob.escape(overlay), "[Ll]ib", "**", "site-packages"), recursive=True)[0]
    sites = real_sites()
    settings = {
        "workspace": workspace,
        "copy": copy,
        "sites": sites,
        "rules": os.environ["CLOSED_LOOP_RULES"],
        "environments": [os.path.realpath(path) for path in [sys.prefix, sys.base_prefix] + sites],
        "installed": [move for folder in sites for move in installed_sources(folder, workspace, copy)],
    }
    for name in ("closed_loop_overlay.py", "closed_loop_guard.py"):
        py_compile.compile(shutil.copy(os.path.join(os.path.dirname(__file__), name), packages))
    # Python runs a .pth line at every start, also under -I and with an emptied environment.
    with open(os.path.join(packages, "closed_loop_overlay.pth"), "w") as file:
        line = "import sys; sys.dont_write_bytecode = True; import closed_loop_overlay as o; o.install(%s)\n"
        file.write(line % ascii(settings))
    if os.name == "nt":
        add_windows_launchers(os.path.join(overlay, "Scripts"), sysconfig.get_path("scripts"), console_scripts())
        return
    add_scripts(os.path.join(overlay, "bin"))
    for name in BORROWED:
        if os.path.isdir(os.path.join(sys.prefix, name)):
            os.symlink(os.path.join(sys.prefix, name), os.path.join(overlay, name))


def real_sites():
    known = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
    return [folder for folder in sys.path if folder in known]


def script_folders():
    user = [os.path.join(site.getuserbase(), "bin")] if site.ENABLE_USER_SITE else []
    return [folder for folder in user + [sysconfig.get_path("scripts")] if os.path.isdir(folder)]


def add_scripts(target):
    """Console scripts name their interpreter, so each is written again for the overlay's."""
    python = os.path.join(target, "python")
    shebang = "#!%s\n" % python
    if " " in python or len(shebang) > 127:
        shebang = "#!/bin/sh\n'''exec' %s \"$0\" \"$@\"\n' '''\n" % shlex.quote(python)
    for folder in script_folders():
        for name in os.listdir(folder):
            source, script = os.path.join(folder, name), os.path.join(target, name)
            if os.path.lexists(script) or not os.path.isfile(source) or not os.access(source, os.R_OK | os.X_OK):
                continue
            body = script_body(source)
            if body is not None:
                with open(script, "wb") as file:
                    file.write(os.fsencode(shebang) + body)
                os.chmod(script, 0o755)
            elif sys.prefix != sys.base_prefix:
                os.symlink(source, script)


def script_body(path):
    """What follows the lines that start this interpreter, or None for any other program."""
    with open(path, "rb") as file:
        first = file.readline(4096)
        if first == b"#!/bin/sh\n":
            first = file.readline(4096)
            if not first.startswith(b"'''exec'"):
                return None
            file.readline()
        elif not first.startswith(b"#!"):
            return None
        is_ours = sys.prefix != sys.base_prefix or os.fsencode(os.path.dirname(sys.executable)) in first
        return file.read() if is_ours and (b"python" in first or b"pypy" in first) else None


def console_scripts():
    from importlib.metadata import distributions

    points = [point for distribution in distributions() for point in distribution.entry_points]
    return {point.name: point.value for point in points if point.group == "console_scripts"}


def add_windows_launchers(target, real_folder, scripts):
    """A launcher has its interpreter built in. pip's get the overlay's, and any other gives way to a batch file."""
    line = ('#!"%s"' % os.path.join(target, "python.exe")).encode("utf-8")
    for source in glob.glob(os.path.join(glob.escape(real_folder), "*.exe")):
        name = os.path.basename(source)
        with open(source, "rb") as file:
            program, is_launcher = LAUNCHER_LINE.subn(lambda _: line, file.read(), count=1)
        is_native = name[:-4] not in scripts and not name.startswith("python")
        if is_launcher or is_native:
            with open(os.path.join(target, name), "wb") as file:
                file.write(program)
    for name, value in scripts.items():
        if not os.path.exists(os.path.join(target, name + ".exe")):
            module, _, function = value.split("[")[0].strip().partition(":")
            code = "import sys, %s; sys.exit(%s.%s())" % (module, module, function)
            with open(os.path.join(target, name + ".cmd"), "w") as file:
                file.write('@"%%~dp0python.exe" -c "%s" %%*\n' % code)


def installed_sources(folder, workspace, copy):
    """Pairs each package that `pip install .` copied out of the workspace with its source."""
    for record in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")):
        project = project_of(record, workspace)
        listing = os.path.join(os.path.dirname(record), "RECORD")
        if project is None or not os.path.exists(listing):
            continue
        with open(listing, newline="", encoding="utf-8") as file:
            modules = [row[0] for row in csv.reader(file) if row and row[0].endswith(".py") and row[0][0] != "."]
        sources = list(python_files(os.path.join(copy, project)))
        for package in sorted({top_package(module, modules) for module in modules}):
            members = [module[len(package) :] for module in modules if (module + "/").startswith(package + "/")]
            source = best_source(os.path.join(folder, package), members, sources)
            if source:
                yield [os.path.realpath(os.path.join(folder, package)), os.path.relpath(source, copy)]


def project_of(record, workspace):
    try:
        with open(record, encoding="utf-8") as file:
            origin = json.load(file)
        url = urlparse(origin["url"])
    except (OSError, ValueError, KeyError):
        return None
    if url.scheme != "file" or origin.get("dir_info", {}).get("editable"):
        return None
    path = unquote(url.path)
    project = below(workspace, os.path.realpath(path.lstrip("/") if os.name == "nt" else path))
    if project is None or "dir_info" in origin:
        return project
    # A wheel in the project's dist folder was built from it. One that is kept elsewhere is a dependency.
    folder = os.path.dirname(project)
    return os.path.dirname(folder) if os.path.basename(folder) == "dist" else None


def top_package(module, modules):
    """Goes below a namespace package, which several projects share."""
    parts = module.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
    return next((folder for folder in folders if folder + "/__init__.py" in modules), module)


def python_files(project):
    for folder, subfolders, names in os.walk(project):
        subfolders[:] = [name for name in subfolders if name != "node_modules" and not name.startswith(".")]
        yield from (os.path.join(folder, name) for name in names if name.endswith(".py"))


def best_source(installed, members, sources):
    """The folder or module most like the installed one. A build can rename a package, so bytes count as names do."""
    is_module = members == [""]
    known = set(sources)

    def likeness(source):
        shared = [member for member in members if os.path.normpath(source + member) in known]
        same = sum(1 for member in shared if has_same_code(source + member, installed + member))
        named = os.path.basename(source) == os.path.basename(installed)
        return (len(shared) + same + 2 * named if shared and (named or same) else 0, -len(source))

    candidates = known if is_module else {os.path.dirname(source) for source in sources}
    best = max(sorted(candidates), key=likeness, default=None)
    return best if best and likeness(best)[0] else None


def has_same_code(one, other):
    if not os.path.exists(other) or os.path.getsize(one) != os.path.getsize(other):
        return False
    with open(one, "rb") as first, open(other, "rb") as second:
        code = first.read()
        return bool(code.strip()) and code == second.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
