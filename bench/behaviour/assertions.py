"""Prints how a solution fares on a task's whole test, and on each assertion of it that stands by itself."""

import ast
import contextlib
import io
import json
import resource
import sys

from timed import failure

BYTES = 1 << 30
SECONDS = {"assertion": 0.1, "test": 3}


def main():
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    task = json.load(sys.stdin)
    with contextlib.redirect_stdout(io.StringIO()):
        found = passes(task) if task.get("isWhole") else assertions(task)
    print(json.dumps(found))


def passes(task):
    return not failure(task["source"], task["test"], SECONDS["test"])


def assertions(task):
    check = next((node for node in ast.parse(task["test"]).body if getattr(node, "name", "") == "check"), None)
    lines = [ast.unparse(node) for node in getattr(check, "body", []) if isinstance(node, ast.Assert)]
    return [{"code": line, "result": result_of(line, task)} for line in lines]


def result_of(line, task):
    error = failure(task["source"], f"candidate = {task['entry_point']}\n{line}", SECONDS["assertion"])
    return "unusable" if isinstance(error, (TimeoutError, NameError)) else "failed" if error else "passed"


main()
