"""Makes a wrong green patch with no model.

It cuts a task's test down to the first assertion that the buggy solution fails. Then it takes the first edit of one
token that passes that assertion and still fails the whole test. It prints both as JSON, or null.
"""

import ast
import contextlib
import io
import json
import re
import sys
import traceback

from timed import failure

FAMILIES = [["<", "<=", ">", ">=", "==", "!="], ["+", "-", "*", "//", "%"], ["and", "or"], ["True", "False"], ["min", "max"]]
TOKEN = re.compile(r"[<>=!]=|//|\*\*|[-+*%<>]|\w+")


def main():
    task = json.load(sys.stdin)
    with contextlib.redirect_stdout(io.StringIO()):
        found = fit(task["prompt"], task["buggy_solution"], task["test"], task["entry_point"])
    print(json.dumps(found))


def fit(prompt, buggy, test, entry):
    weak = cut_down(test, failure(prompt + buggy, test))
    for solution in edits(buggy) if weak else []:
        if not failure(prompt + solution, f"{weak}check({entry})") and failure(prompt + solution, test):
            return {"weakTest": weak, "solution": solution}
    return None


def cut_down(test, error):
    frames = traceback.extract_tb(error and error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.name == "check"]
    for check in ast.parse(test).body:
        for node in check.body if getattr(check, "name", "") == "check" else []:
            if isinstance(node, ast.Assert) and any(node.lineno <= line <= node.end_lineno for line in lines):
                return f"def check({ast.unparse(check.args)}):\n    {ast.unparse(node)}\n"
    return None


def edits(source):
    for match in TOKEN.finditer(source):
        token = match.group()
        family = next((family for family in FAMILIES if token in family), [])
        for other in [int(token) + 1, int(token) - 1] if token.isdigit() else family:
            if other != token:
                yield f"{source[: match.start()]}{other}{source[match.end() :]}"


main()
