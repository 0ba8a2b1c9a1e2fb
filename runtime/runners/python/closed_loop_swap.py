"""Works out how to give the functions of a loaded module the code that its file holds now.

That is the same as loading the new file only if all the code that has run so far is unchanged. Decorators, defaults and
annotations are part of the code around a function, which has run.
"""

import __future__

import ast
import collections
import gc
import inspect
import os
import sys
import types
import warnings
from importlib.util import decode_source

FUTURE_FLAGS = sum(getattr(__future__, name).compiler_flag for name in __future__.all_feature_names) & ~inspect.CO_NESTED
NO_LINES = {"co_firstlineno": 1, "co_linetable" if sys.version_info >= (3, 10) else "co_lnotab": b""}
# What decorators and runners read from a function without calling it.
SIGNATURE = ("co_name", "co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_freevars")
KIND_FLAGS = ~(inspect.CO_NESTED | inspect.CO_NOFREE)
RUNNING_CODE = {types.GeneratorType: "gi_code", types.CoroutineType: "cr_code", types.AsyncGeneratorType: "ag_code"}


class CannotSwap(Exception):
    """Says why."""


def loaded_modules(past):
    """By real path, the files that were read once, to be imported. Whoever else read one may have kept its old text."""
    functions, started = collections.defaultdict(list), collections.defaultdict(list)
    codes = list(past.called.values())
    for thing in gc.get_objects():
        if type(thing) is types.FunctionType:
            functions[thing.__code__.co_filename].append(thing)
        elif type(thing) in RUNNING_CODE:
            codes.append(getattr(thing, RUNNING_CODE[type(thing)]))
    for code in codes:
        started[code.co_filename].append(code)

    readings, modules = past.readings(), {}
    for name, own in started.items():
        file = os.path.realpath(name)
        if readings[file] == 1 and any(code.co_name == "<module>" for code in own):
            modules[file] = Module(name, functions[name], {place_of(code) for code in own})
    return modules


class Module:
    def __init__(self, name, functions, started):
        self.name, self.functions, self.started = name, functions, started
        self.source = self.read()
        self.tree = None

    def read(self):
        with open(self.name, "rb") as stream:
            return stream.read()

    def swaps(self):
        """Each function that is to change, with its new code."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                if not self.tree:
                    self.study()
                return self.swaps_for(decode_source(self.read()).split("\n"))
        except (OSError, SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
            raise CannotSwap("it does not compile by itself") from None

    def study(self):
        self.lines = decode_source(self.source).split("\n")
        self.tree = ast.parse(self.source)
        whole = compile(self.tree, self.name, "exec", dont_inherit=True)
        self.flags = whole.co_flags & FUTURE_FLAGS
        compiled = set(within(whole))
        self.is_as_written = all(function.__code__ in compiled for function in self.functions)

    def swaps_for(self, lines):
        if not self.is_as_written:
            raise CannotSwap("its code is rewritten as it loads")
        # A large file takes many times longer to compile than a test to run, so only the statements that differ are.
        headers, start, end = self.statements_around(*differing_rows(self.lines, lines))
        shift = len(lines) - len(self.lines)
        old = self.compile_part(headers, start, self.lines[start:end])
        new = self.compile_part(headers, start, lines[start : end + shift])
        heirs = collections.defaultdict(list)
        self.find_heirs(old, new, heirs)

        swaps = []
        for function in self.functions:
            code = function.__code__
            if start < code.co_firstlineno <= end:
                found = heirs[place_of(code)]
                if len(found) != 1 or signature_of(found[0]) != signature_of(code):
                    raise CannotSwap("a signature differs")
                swaps.append((function, found[0]))
            elif code.co_firstlineno > end and shift:
                swaps.append((function, shifted(code, shift)))
        return swaps

    def statements_around(self, first, last):
        """The rows of whole statements that hold these rows and the one before, and the classes that they lie in."""
        headers, body, start, end = [], self.tree.body, 0, len(self.lines)
        while True:
            leading = [node for node in body if not self.lines[node.lineno - 1][: node.col_offset].strip()]
            before = [node for node in leading if first_row(node) < first]
            start = first_row(before[-1]) if before else start
            end = next((first_row(node) for node in leading if first_row(node) >= max(first, last)), end)
            inside = [node for node in body if start <= first_row(node) < end]
            if len(inside) != 1 or not isinstance(inside[0], ast.ClassDef) or first_row(inside[0].body[0]) >= first:
                return headers, start, end
            headers.append(inside[0])
            body = inside[0].body

    def compile_part(self, headers, start, lines):
        """A method's class gives it `super()` and its private names."""
        above = [""] * start
        for node in headers:
            above[node.lineno - 1] = "%sclass %s:" % (self.lines[node.lineno - 1][: node.col_offset], node.name)
        return compile("\n".join(above + lines) + "\n", self.name, "exec", self.flags, dont_inherit=True)

    def find_heirs(self, old, new, heirs):
        """Pairs the code of every function that may exist by now with its new code."""
        is_function = old.co_flags & inspect.CO_OPTIMIZED
        if is_function:
            heirs[place_of(old)].append(new)
        if is_function and place_of(old) not in self.started:
            return
        if own_part(old) != own_part(new):
            raise CannotSwap("the code runs as it loads")
        for pair in zip(inner_codes(old), inner_codes(new)):
            self.find_heirs(*pair, heirs)


def differing_rows(old, new):
    """From 0, and without the last: the rows of `old` from the first that differs to the last."""
    shortest = min(len(old), len(new))
    first = next((row for row in range(shortest) if old[row] != new[row]), shortest)
    same = next((count for count in range(shortest - first) if old[-1 - count] != new[-1 - count]), shortest - first)
    return first, len(old) - same


def first_row(node):
    return min(one.lineno for one in [node, *getattr(node, "decorator_list", [])]) - 1


def place_of(code):
    return code.co_firstlineno, code.co_name


def signature_of(code):
    starred = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]
    docstring = [first for first in code.co_consts[:1] if isinstance(first, str)]
    return [getattr(code, name) for name in SIGNATURE], code.co_flags & KIND_FLAGS, parameters, docstring


def inner_codes(code):
    return [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]


def within(code):
    for inner in inner_codes(code):
        yield inner
        yield from within(inner)


def with_inner_codes(code, change, **fields):
    constants = tuple(change(one) if isinstance(one, types.CodeType) else one for one in code.co_consts)
    return code.replace(co_consts=constants, **fields)


def own_part(code):
    """Without its line numbers, and the bodies of what it defines."""
    return with_inner_codes(code, lambda inner: ("code", inner.co_name), **NO_LINES)


def shifted(code, rows):
    return with_inner_codes(code, lambda inner: shifted(inner, rows), co_firstlineno=code.co_firstlineno + rows)
