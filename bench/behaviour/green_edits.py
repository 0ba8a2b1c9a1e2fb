"""Finds the green patches among a task's template edits, which come in the product's order.

A task's whole test lets few wrong edits through, so it is cut down to what a project has after one bug report: the
assertions that the buggy solution passes, and the first that it fails. It prints that test, the first edit that passes
the whole test, and the first that passes only the cut one. It prints null for a test that cannot be cut.
"""

import ast
import contextlib
import io
import json
import random
import resource
import signal
import sys

SECONDS = 0.02
BYTES = 1 << 30


def main():
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    task = json.load(sys.stdin)
    with contextlib.redirect_stdout(io.StringIO()):
        found = search(task["buggy"], task["edits"], task["test"], task["entry_point"])
    print(json.dumps(found))


def search(buggy, edits, test, entry):
    check = next((node for node in ast.parse(test).body if getattr(node, "name", "") == "check"), None)
    assertions = [ast.unparse(node) for node in getattr(check, "body", []) if isinstance(node, ast.Assert)]

    def test_of(lines):
        return f"def check({ast.unparse(check.args)}):\n" + "".join(f"    {line}\n" for line in lines)

    errors = [failure(buggy, f"{test_of([line])}check({entry})") for line in assertions]
    first = next((error for error in errors if error), None)
    if not first or isinstance(first, (TimeoutError, NameError)):
        return None
    weak = test_of(line for line, error in zip(assertions, errors) if error in (None, first))
    found = {"weakTest": weak}
    for source in edits:
        if len(found) < 3 and not failure(source, f"{weak}check({entry})"):
            found.setdefault("passesCut" if failure(source, test, 10 * SECONDS) else "passesWhole", source)
    return found


def failure(source, test, seconds=SECONDS):
    def give_up(*_):
        raise TimeoutError

    random.seed(0)
    signal.signal(signal.SIGVTALRM, give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        scope = {}
        exec(source, scope)
        exec(test, scope)
        return None
    except Exception as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


main()
