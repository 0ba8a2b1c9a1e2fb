"""Runs inside a watched source file, and calls each version of a function on inputs near the tests' own.

src/fix/behaviour/instrument.ts gives it SETTINGS, and observations.ts reads what it writes. compare.js is its twin.
"""

import ast
import copy
import dis
import functools
import hashlib
import inspect
import itertools
import json
import os
import re
import sys
import threading
from time import monotonic, process_time
from types import SimpleNamespace

# Tests replace these with mocks.
_open, _write, _close = os.open, os.write, os.close
LIMITS = SimpleNamespace(**SETTINGS["limits"])  # noqa: F821
# Lines are counted, and not seconds, so that a busy machine makes no call look endless.
LEAST_STEPS, MOST_STEPS, STEPS_PER_SEED_STEP = 30_000, 300_000, 100
SCALARS = (type(None), bool, int, float, str, bytes)
# Watched files share it, since one version of a patch spans them all.
shared = sys.__dict__.setdefault("_closed_loop_compare", SimpleNamespace(local=threading.local(), spent=0))
versions = {}


class Endless(BaseException):
    pass


def clock():
    """Waiting counts for a third, so that a busy machine loses few calls, and a function that sleeps ends them."""
    return process_time() + monotonic() / 3


def version(watched, number):
    def keep(function):
        versions.setdefault(watched, {})[number] = function
        return function

    return keep


def saw(condition, value):
    """Nothing but a bool is asked for its truth, since asking can have effects."""
    if type(value) is bool and getattr(shared.local, "ways", None) is not None:
        shared.local.ways.add((condition, value))
    return value


def watch(watched, name):
    def wrap(function):
        version(watched, 0)(function)
        study = Study(watched, name, function)

        @functools.wraps(function)
        def dispatch(*args, **kwargs):
            chosen = getattr(shared.local, "version", None)
            if chosen is not None:
                return versions[watched].get(chosen, function)(*args, **kwargs)
            if study.is_running:
                return function(*args, **kwargs)
            study.is_running = True
            try:
                study.meet(args, kwargs)
                return function(*args, **kwargs)
            finally:
                study.is_running = False

        return dispatch

    return wrap


class Study:
    """The calls of one function."""

    def __init__(self, watched, name, function):
        self.watched, self.name, self.function = watched, name, function
        self.has_receiver = function.__code__.co_varnames[:1] in (("self",), ("cls",))
        self.is_running = False
        self.seen = set()
        self.ways = {}
        self.met = 0
        self.varied = {True: 0, False: 0}

    def meet(self, args, kwargs):
        self.met += 1
        if self.met > LIMITS.seeds or shared.spent * 1000 > LIMITS.ms:
            return
        deadline = clock() - shared.spent + LIMITS.ms / 1000
        # Copying and showing a value can call a watched function too.
        shared.local.version = 0
        try:
            if SETTINGS["takesObjects"] or is_plain((args, kwargs)):  # noqa: F821
                self.explore(copy.deepcopy((args, kwargs)), deadline)
        except Exception:
            pass
        finally:
            shared.local.version = None
            shared.spent = clock() - deadline + LIMITS.ms / 1000

    def explore(self, call, deadline):
        seed = self.text_of(call)
        if len(seed) > LIMITS.characters:
            return
        first, steps = self.outcome(0, call, MOST_STEPS)
        if first["kind"] == "hung":
            return
        allowed = min(MOST_STEPS, max(LEAST_STEPS, STEPS_PER_SEED_STEP * steps))
        differs = self.compare(call, allowed, seed=seed, origin="test")
        if self.met == 1 and not self.has_receiver:
            for example, expected in examples(self.watched):
                self.compare(example, MOST_STEPS, seed=self.text_of(example), origin="example", expected=expected)
        if differs is None or self.varied[differs] >= LIMITS.varied:
            return
        self.varied[differs] += 1
        # Half of the time is kept for the calls that the patch is about, which may come last.
        end = deadline if differs else deadline - LIMITS.ms / 2000
        for near in itertools.islice(self.neighbours(call), LIMITS.neighbours):
            if clock() < end:
                self.compare(near, allowed, seed=seed, origin="near", varied=varied_between(call, near))

    def neighbours(self, call):
        args, kwargs = call
        fixed = int(self.has_receiver)
        of_args = (((*args[:fixed], *rest), kwargs) for rest in with_one_varied(args[fixed:], 0))
        of_kwargs = ((args, dict(zip(kwargs, values))) for values in with_one_varied(list(kwargs.values()), 0))
        return in_turns([of_args, of_kwargs, self.at_bounds(call)])

    def at_bounds(self, call):
        """Two conditions such as `n > 100` and `n >= 100` part only there, however far that is from a test's input."""
        args, kwargs = call
        for bound in SETTINGS["bounds"][str(self.watched)]:  # noqa: F821
            for index, value in enumerate(args):
                yield from (((*args[:index], other, *args[index + 1 :]), kwargs) for other in of_size(value, bound))
            for key, value in kwargs.items():
                yield from ((args, {**kwargs, key: other}) for other in of_size(value, bound))

    def compare(self, call, allowed, **facts):
        """Writes a line, and says whether the versions differ."""
        text = self.text_of(call)
        if (facts["origin"], text) in self.seen:
            return None
        self.seen.add((facts["origin"], text))
        run_all = lambda: [self.outcome(number, call, allowed)[0] for number in range(SETTINGS["versions"])]  # noqa
        outcomes = run_all()
        ways = [list(self.ways[number]) for number in range(len(outcomes))]
        differs = any(outcome != outcomes[0] for outcome in outcomes)
        repeats = LIMITS.repeats if differs and all(outcome["kind"] != "hung" for outcome in outcomes) else 0
        steady = all(run_all() == outcomes for _ in range(repeats))
        outcomes = [{**outcome, "ways": own} for outcome, own in zip(outcomes, ways)]
        line = json.dumps({"watched": self.watched, "call": text, "outcomes": outcomes, "isSteady": steady, **facts})
        descriptor = _open(SETTINGS["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)  # noqa: F821
        _write(descriptor, f"{line}\n".encode())
        _close(descriptor)
        return differs

    def outcome(self, number, call, allowed):
        args, kwargs = copy.deepcopy(call)
        before = [show(value) for value in (*args, *kwargs.values())]
        steps = 0

        def count(frame, *_):
            nonlocal steps
            if frame.f_code is saw.__code__:
                return None
            steps += 1
            if steps > allowed:
                raise Endless
            return count

        tracer = sys.gettrace()
        shared.local.version = number
        shared.local.ways = self.ways[number] = set()
        try:
            sys.settrace(count)
            try:
                value = versions[self.watched].get(number, self.function)(*args, **kwargs)
                if inspect.isgenerator(value) or type(value) in (map, filter, zip, itertools.chain):
                    value = list(itertools.islice(value, LIMITS.items))
            finally:
                sys.settrace(tracer)
        except Endless:
            return {"kind": "hung", "type": "", "text": ""}, steps
        except (Exception, SystemExit) as error:
            return raised(error), steps
        finally:
            shared.local.version, shared.local.ways = 0, None
        after = [show(value) for value in (*args, *kwargs.values())]
        left = ", ".join(now for old, now in zip(before, after) if old != now)
        kind = "number" if type(value) in (int, float) else type(value).__name__
        return {"kind": "returned", "type": kind, "text": bounded(show(value)), "left": bounded(left)}, steps

    def text_of(self, call):
        args, kwargs = call
        words = [*map(show, args), *(f"{key}={show(value)}" for key, value in kwargs.items())]
        owner = f"{words.pop(0)}." if self.has_receiver and args else ""
        return f"{owner}{self.name}({', '.join(words)})"


def varied_between(*calls):
    """The place of the argument in which two calls differ."""
    one, other = ([*args, *kwargs.values()] for args, kwargs in calls)
    return next((index for index, value in enumerate(one) if value is not other[index]), 0)


def raised(error):
    trace = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    is_meant = dis.opname[trace.tb_frame.f_code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
    return {"kind": "raised", "type": type(error).__name__, "text": "", "isMeant": is_meant}


def examples(watched):
    """The documented calls, each with its result. Nothing but literals is evaluated."""
    for example in SETTINGS["examples"][str(watched)]:  # noqa: F821
        try:
            call = ast.parse(f"f({example['args']})", mode="eval").body
            kwargs = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
            yield (tuple(map(ast.literal_eval, call.args)), kwargs), show(ast.literal_eval(example["result"]))
        except (AttributeError, SyntaxError, TypeError, ValueError):
            continue


def near(value, depth):
    kind = type(value)
    if kind is bool:
        return [not value]
    if kind is int:
        return [value + 1, value - 1, value + 2, value // 2, value + 3, value - 2, value + 7, 1, 0]
    if kind is float:
        return [value + 1, value / 2, value + 0.25, value * 2, value - 0.5, 0.0]
    if kind in (str, bytes):
        return [*reshaped(value), value.swapcase()]
    if depth >= LIMITS.depth:
        return []
    if kind is dict:
        return (dict(zip(value, values)) for values in with_one_varied(list(value.values()), depth + 1))
    if kind in (list, tuple):
        # A tuple, or a list within a list, is mostly a record, whose length is fixed.
        shapes = reshaped(value) if kind is list and depth == 0 else []
        return in_turns([shapes, map(kind, with_one_varied(value, depth + 1))])
    return []


def of_size(value, size):
    if type(value) in (int, float):
        return [type(value)(size)]
    return [(value * size)[:size]] if type(value) in (str, list) and value and size <= LIMITS.items else []


def reshaped(items):
    half = len(items) // 2
    turned = items[half:] + items[:half]
    return [items[1:], items[:-1], items[:0], items[:1], items[::-1], items + items[-1:], turned, items + items]


def with_one_varied(values, depth):
    def at(index):
        return ([*values[:index], other, *values[index + 1 :]] for other in near(values[index], depth))

    return in_turns([at(index) for index in range(min(len(values), LIMITS.neighbours))])


def in_turns(sources):
    return (item for turn in itertools.zip_longest(*sources) for item in turn if item is not None)


def is_plain(value):
    if type(value) is dict:
        return is_plain(list(value.items()))
    return all(map(is_plain, value)) if type(value) in (list, tuple, set, frozenset) else type(value) in SCALARS


def show(value, depth=0):
    """Equal values read the same: no addresses, and no noise in a float's last digits."""
    kind = type(value)
    if kind is float:
        return repr(float(f"{value:.12g}") + 0.0)
    if kind in SCALARS:
        return repr(value)
    if depth > LIMITS.depth * 2:
        return "…"
    inner = lambda item: show(item, depth + 1)  # noqa: E731
    if kind is list:
        return f"[{', '.join(map(inner, value))}]"
    if kind is tuple:
        return f"({', '.join(map(inner, value))}{',' * (len(value) == 1)})"
    if kind is dict:
        return "{" + ", ".join(sorted(f"{inner(key)}: {inner(item)}" for key, item in value.items())) + "}"
    if kind in (set, frozenset) and value:
        return "{" + ", ".join(sorted(map(inner, value))) + "}"
    if inspect.isroutine(value) or inspect.isclass(value):
        return getattr(value, "__name__", "function")
    if kind.__repr__ is object.__repr__:
        fields = getattr(value, "__dict__", {}).items()
        return f"{kind.__name__}({', '.join(f'{key}={inner(item)}' for key, item in fields)})"
    return re.sub(r" at 0x\w+| id='\d+'", "", repr(value))


def bounded(text):
    if len(text) <= LIMITS.characters:
        return text
    return f"{text[: LIMITS.characters]}…{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
