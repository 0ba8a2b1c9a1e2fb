"""Runs inside a probed test file. src/sandbox/doubts/probes.ts gives it PREFIX and MOST."""

import os

# Tests replace these with mocks.
_open, _write, _close = os.open, os.write, os.close
_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT
# Only so much of a large value is searched, so that the test stays quick.
_DEEPEST, _WIDEST = 3, 20
_STRANGERS = [(object(), object()), (918273645, -918273646), ("closed-loop-a", "closed-loop-b")]
counts = {}


def tick(probe):
    counts[probe] = counts.get(probe, 0) + 1
    if counts[probe] <= MOST:  # noqa: F821
        descriptor = _open(PREFIX + str(probe), _FLAGS)  # noqa: F821
        _write(descriptor, b".")
        _close(descriptor)
    return True


def inspect(probe, value):
    if _holds_wildcard(value, 0):
        tick(probe)
    return value


def _holds_wildcard(value, depth):
    if any(_equals(value, one) and _equals(value, other) for one, other in _STRANGERS):
        return True
    parts = list(value.values()) if type(value) is dict else value if type(value) in (list, tuple) else []
    return depth < _DEEPEST and any(_holds_wildcard(part, depth + 1) for part in parts[:_WIDEST])


def _equals(value, stranger):
    try:
        answer = value == stranger
    except Exception:
        return False
    return type(answer) in (bool, int) and bool(answer)
