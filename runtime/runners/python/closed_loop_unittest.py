"""Reports the tests of unittest's own runner, and runs only those that were asked for."""

import os
import re
import sys
from time import perf_counter

from closed_loop_lines import start_recorder
from closed_loop_report import Report, is_selected, read_request, selected_names, shorten, warm_process


def attach(runner_module):
    request = read_request()
    if not request:
        return
    from unittest.loader import TestLoader

    if os.environ.get("CLOSED_LOOP_UPDATE"):
        # A test is updated from the values in its failure, so none may be cut short.
        sys.modules["unittest.util"]._MAX_LENGTH = sys.maxsize
    run, discover, match_path = runner_module.TextTestRunner.run, TestLoader.discover, TestLoader._match_path
    recorders, warm = [], warm_process("unittest")

    def recorder():
        if not recorders:
            recorders.append(start_recorder(request))
        return recorders[0]

    def is_outermost():
        return "CLOSED_LOOP_REQUEST" in os.environ

    def discover_and_record(self, *args, **kwargs):
        if is_outermost():
            recorder()
        return discover(self, *args, **kwargs)

    def match_selected_path(self, path, full_path, pattern):
        # A doctest or an inherited test can stand in a file that discovery reaches only through another.
        files = [test["file"] for test in request.get("only") or [] if test["file"].endswith(".py")]
        narrows = files and all(match_path(self, os.path.basename(file), file, pattern) for file in files)
        wanted = not is_outermost() or not narrows or is_selected(request, os.path.abspath(full_path))
        return wanted and match_path(self, path, full_path, pattern)

    def run_and_report(self, suite):
        if not is_outermost():
            return run(self, suite)
        variable = os.environ["CLOSED_LOOP_REQUEST"]
        imported = recorder().take()
        if request.get("only"):
            select(suite, request, selected_names(request))
        report = Report(dict(request, folder=warm.before_tests()) if warm else request, "unittest")
        make_result, tests = self._makeResult, list(flatten(suite))
        self._makeResult = lambda: listen(make_result(), report, recorder(), tests)
        self.failfast = False
        result = run(self, suite)
        report.end(imported)
        if warm:
            warm.after_tests()
        os.environ["CLOSED_LOOP_REQUEST"] = variable
        return result

    runner_module.TextTestRunner.run = run_and_report
    TestLoader.discover, TestLoader._match_path = discover_and_record, match_selected_path
    if warm:
        warm.before_loading()


def flatten(suite):
    for test in getattr(suite, "_tests", [suite]):
        if hasattr(test, "_tests"):
            yield from flatten(test)
        else:
            yield test


def is_load_error(test):
    return type(test).__name__ == "_FailedTest"


def select(suite, request, names):
    def wanted(test):
        if hasattr(test, "_tests"):
            select(test, request, names)
            return True
        if is_load_error(test) or (names and test.id() in names):
            return True
        return (not names or type(test).__name__ in names) and is_selected(request, describe(test)["file"])

    if hasattr(suite, "_tests"):
        suite._tests = [test for test in suite._tests if wanted(test)]


def describe(test):
    doctest = getattr(test, "_dt_test", None)
    if doctest is not None:
        line = None if doctest.lineno is None else doctest.lineno + 1
        return dict(file=os.path.abspath(doctest.filename or "."), line=line, titles=[doctest.name], names=[test.id()])
    file = os.path.abspath(getattr(sys.modules.get(type(test).__module__), "__file__", None) or ".")
    name = getattr(test, "_testMethodName", test.id())
    method = getattr(type(test), name, None)
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    line = code.co_firstlineno if code and os.path.abspath(code.co_filename) == file else None
    return dict(file=file, line=line, titles=[type(test).__name__, name], names=[test.id()])


def listen(result, report, recorder, tests):
    """Reads each test's outcome from what it adds to the result's lists, which subtests and subclasses use too."""
    start, stop, add_error = result.startTest, result.stopTest, result.addError
    lists = ("errors", "failures", "unexpectedSuccesses", "skipped", "expectedFailures")
    before = {}
    started_at = perf_counter()

    def start_test(test):
        nonlocal started_at
        started_at = perf_counter()
        before.update((name, len(getattr(result, name))) for name in lists)
        if not is_load_error(test):
            report.write("running", **describe(test))
        recorder.take()
        start(test)

    def stop_test(test):
        measures = dict(durationMs=1000 * (perf_counter() - started_at), executed=recorder.take())
        stop(test)
        # Some versions stop a skipped test without starting it.
        added = {name: getattr(result, name)[before[name] :] for name in before} or {"skipped": [(test, "")]}
        before.clear()
        failed = added.get("errors", []) + added.get("failures", [])
        failures = [text if part is test else "%s\n%s" % (part, text) for part, text in failed]
        failures += ["The test was expected to fail, and passed." for _ in added.get("unexpectedSuccesses", [])]
        failure = shorten("\n".join(failures[:3]))
        if is_load_error(test):
            report.write("load-error", file=module_file(test._testMethodName, failure), message=failure)
            return
        skipped = added.get("expectedFailures") or any(part is test for part, _ in added["skipped"])
        status = "failed" if failures else "skipped" if skipped else "passed"
        report.write("test", status=status, failure=failure, **measures, **describe(test))

    def add_fixture_error(test, error):
        add_error(test, error)
        fixture = re.match(r"(setUp|tearDown)(?:Class|Module) \((.+)\)$", test.id())
        if not fixture:
            return
        failure = shorten(result.errors[-1][1])
        affected = [describe(one) for one in tests if one.id().startswith(fixture.group(2) + ".")]
        if fixture.group(1) == "setUp" and affected:
            for description in affected:
                report.write("test", status="failed", failure=failure, **description)
        else:
            report.write("load-error", file=affected[0]["file"] if affected else None, message=failure)

    result.startTest, result.stopTest, result.addError = start_test, stop_test, add_fixture_error
    return result


def module_file(module, failure):
    ending = os.path.join("", *module.split(".")) + ".py"
    return next((file for file in re.findall(r'File "(.+?)"', failure) if file.endswith(ending)), None)
