"""Keeps compiled code between the runs of one sandbox.

Python's own cache goes by size and time, which two candidates can share. This one goes by content.
"""

import marshal
import os
import sys
from hashlib import sha256
from importlib.machinery import SourceFileLoader

FOLDER = os.path.join(os.environ.get("TMPDIR", ""), "closed-loop-bytecode")

# Tests replace these with mocks.
_open, _replace, _makedirs, _getpid = open, os.replace, os.makedirs, os.getpid


def cache_modules():
    source_to_code = SourceFileLoader.source_to_code

    def source_to_cached_code(self, data, path, *args, **kwargs):
        def make():
            return source_to_code(self, data, path, *args, **kwargs)

        is_plain = type(self) is SourceFileLoader and isinstance(data, bytes) and not kwargs
        return cached("module", path, data, make) if is_plain else make()

    SourceFileLoader.source_to_code = source_to_cached_code


def cache_rewritten_tests(rewrite_module):
    """pytest rewrites every assertion of a test file, which can take longer than the test."""
    rewrite = getattr(rewrite_module, "_rewrite_test", None)

    def rewrite_cached(file, config):
        if not isinstance(file, os.PathLike):
            return rewrite(file, config)
        with _open(file, "rb") as stream:
            return os.stat(file), cached("pytest", file, stream.read(), lambda: rewrite(file, config)[1])

    if rewrite:
        rewrite_module._rewrite_test = rewrite_cached


def cached(kind, path, source, make):
    """Each path has one entry, so the folder does not grow with the number of candidates."""
    name = ascii((kind, os.fspath(path), sys.version, sys.flags.optimize))
    entry = os.path.join(FOLDER, sha256(name.encode()).hexdigest())
    digest = sha256(source).digest()
    try:
        with _open(entry, "rb") as stream:
            if stream.read(len(digest)) == digest:
                return marshal.loads(stream.read())
    except (OSError, EOFError, ValueError):
        pass
    code = make()
    try:
        _makedirs(FOLDER, mode=0o700, exist_ok=True)
        draft = "%s.%d" % (entry, _getpid())
        with _open(draft, "wb") as stream:
            stream.write(digest + marshal.dumps(code))
        _replace(draft, entry)
    except OSError:
        pass
    return code
