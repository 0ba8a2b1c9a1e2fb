"""Compares a patched solution with the canonical one on inputs that no test holds.

The data states no preconditions, so inputs are recombined from the arguments of the task's own tests and stay within
their ranges, lengths and alphabets. One on which the canonical solution raises or hangs is dropped. Some of the rest
still break a rule that only the docstring states, so the share of differing patches is an upper bound.
"""

import contextlib
import copy
import io
import json
import math
import random
import signal
import sys

INPUTS = 100
SECONDS = 0.3


def main():
    task = json.load(sys.stdin)
    with contextlib.redirect_stdout(io.StringIO()):
        result = compare(task)
    print(json.dumps(result))


def compare(task):
    entry = task["entry_point"]
    scope = load(task["prompt"] + task["canonical_solution"])
    canonical, patched = scope[entry], load(task["patched"])[entry]
    seen = record_arguments(task, dict(scope), canonical)
    chance = random.Random(task["task_id"])
    compared = differing = 0
    for _ in range(INPUTS):
        arguments = [recombine(list(values), chance) for values in zip(*seen)]
        succeeded, expected = call(canonical, arguments)
        if not succeeded or arguments in seen:
            continue
        succeeded, actual = call(patched, arguments)
        compared += 1
        differing += not (succeeded and same(expected, actual))
    return {"compared": compared, "differing": differing}


def load(source):
    scope = {}
    exec(source, scope)
    return scope


def record_arguments(task, scope, function):
    seen = []

    def recorder(*arguments):
        seen.append(copy.deepcopy(list(arguments)))
        return function(*arguments)

    random.seed(0)
    scope[task["entry_point"]] = recorder
    exec(task["test"], scope)
    return seen


def recombine(values, chance):
    model = chance.choice(values)
    alike = [value for value in values if type(value) is type(model)]
    if type(model) is int:
        return chance.randint(*sorted([model, chance.choice(alike)]))
    if type(model) is float:
        return round(chance.uniform(min(alike), max(alike)), 2)
    if type(model) is str:
        if " " in model:
            words = [word for value in alike for word in value.split(" ")]
            return " ".join(chance.choice(words) for _ in model.split(" "))
        letters = "".join(alike).replace(" ", "")
        return "".join(chance.choice(letters) for _ in model)
    if type(model) in (list, tuple):
        items = [item for value in alike for item in value]
        return type(model)(recombine(items, chance) for _ in model)
    if type(model) is dict:
        pairs = [pair for value in alike for pair in value.items()]
        return dict(chance.choice(pairs) for _ in model)
    return model


def call(function, arguments):
    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        return True, function(*copy.deepcopy(arguments))
    except Exception:
        return False, None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def same(one, other):
    if isinstance(one, float) and isinstance(other, (int, float)):
        return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-6)
    if type(one) in (list, tuple) and type(one) is type(other):
        return len(one) == len(other) and all(map(same, one, other))
    return one == other


main()
