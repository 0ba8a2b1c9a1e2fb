"""Reports pytest's tests, and runs only those that were asked for. PYTEST_DONT_REWRITE"""

import inspect
import os
import sys
import traceback

from closed_loop_lines import start_recorder
from closed_loop_report import Report, is_selected, read_request, selected_names, shorten, warm_process

# Options that wait for a person, or hold tests back.
SWITCHED_OFF = ("usepdb", "looponfail", "stepwise", "stepwise_skip", "stepwise_reset", "lf")
# Those that let a run rewrite the snapshots that judge it. They are on only while tests are being updated.
STORING = ("update_snapshots", "snapshot_update", "force_regen", "regen_all")
# From here on, to write tracebacks would take longer than the tests. Until then, pytest is left as it is.
MANY_FAILURES = 20


def attach(config_module):
    get_config = config_module.get_config
    if "closed_loop_bytecode" in sys.modules:
        sys.modules["closed_loop_bytecode"].cache_rewritten_tests(sys.modules.get("_pytest.assertion.rewrite"))

    def get_config_with_plugin(*args, **kwargs):
        config = get_config(*args, **kwargs)
        request = read_request()
        if request:
            config.pluginmanager.register(make_plugin(request, config_module.hookimpl), "closed-loop")
        return config

    config_module.get_config = get_config_with_plugin


def make_plugin(request, hookimpl):
    report = Report(request, "pytest")
    recorder, warm = start_recorder(request), warm_process("pytest")
    only, names = request.get("only"), selected_names(request)
    definitions = names and {part for name in names for part in name.split("[")[0].split("::")}

    class Plugin:
        def __init__(self):
            self.config = None
            self.results = {}
            self.imported = None
            self.interrupted = False
            self.raised = 0

        def file_of(self, nodeid):
            root = getattr(self.config, "rootpath", None) or self.config.rootdir
            return os.path.normpath(os.path.join(str(root), nodeid.split("::")[0]))

        def describe(self, nodeid, location):
            name = nodeid.partition("::")[2]
            path, bracket, parameters = name.partition("[")
            titles = path.split("::")
            titles[-1] += bracket + parameters
            file = self.file_of(nodeid)
            # An inherited test is defined in another file, and its line is that file's.
            defined_here = location[1] is not None and self.file_of(location[0]) == file
            return dict(file=file, line=location[1] + 1 if defined_here else None, titles=titles, names=[name])

        @hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_load_initial_conftests(self, early_config, args):
            self.config = early_config
            options = early_config.known_args_namespace
            extra = ["--tb=short", "--maxfail=0", "--continue-on-collection-errors"]
            if (only or request["coverage"]) and hasattr(options, "numprocesses"):
                extra.append("-n0")
            # Another tracer would take the place of ours, and a coverage threshold fails every partial run.
            if (only or request["coverage"]) and getattr(options, "cov_source", None):
                options.no_cov = True
                extra.append("--no-cov")
            end = args.index("--") if "--" in args else len(args)
            args[end:end] = extra
            if warm:
                report.start_in(warm.before_loading())
            yield

        @hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_runtestloop(self):
            if warm:
                hasten_tracebacks()
                report.start_in(warm.before_tests())
            outcome = yield
            if warm and not outcome.excinfo:
                report.end(None)
                warm.after_tests()

        @hookimpl(tryfirst=True)
        def pytest_cmdline_main(self, config):
            for name in SWITCHED_OFF:
                setattr(config.option, name, False)
            updating = os.environ.get("CLOSED_LOOP_UPDATE")
            for name in STORING:
                setattr(config.option, name, updating == "snapshots")
            if updating:
                config.option.verbose = 2

        @hookimpl(tryfirst=True)
        def pytest_collection(self, session):
            if only and not request.get("hasGuesses"):
                session.config.args[:] = sorted({test["file"] for test in only if os.path.exists(test["file"])})

        @hookimpl(tryfirst=True)
        def pytest_make_collect_report(self, collector):
            """A file on the command line would run even where the project's settings leave it out, so guesses only filter."""
            file = self.file_of(collector.nodeid)
            if request.get("hasGuesses") and os.path.isfile(file) and not file.endswith("__init__.py"):
                if not is_selected(request, file):
                    return sys.modules["_pytest.reports"].CollectReport(collector.nodeid, "passed", None, [])
            return None

        @hookimpl(tryfirst=True)
        def pytest_pycollect_makeitem(self, collector, name):
            return [] if definitions and name not in definitions and outermost(collector.nodeid) not in names else None

        @hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items):
            if names:
                items[:] = [item for item in items if {item.nodeid.partition("::")[2], outermost(item.nodeid)} & names]
            if only:
                items[:] = [item for item in items if is_selected(request, self.file_of(item.nodeid))]

        def pytest_collection_finish(self):
            self.imported = recorder.take()

        def pytest_collectreport(self, report):
            if report.failed:
                file = self.file_of(report.nodeid)
                write("load-error", file=file if os.path.isfile(file) else None, message=shorten(report.longreprtext))

        def pytest_runtest_logstart(self, nodeid, location):
            self.results[nodeid] = new_result()
            write("running", **self.describe(nodeid, location))
            recorder.take()

        @hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_runtest_makereport(self, call):
            recorder.pause()
            if call.excinfo:
                self.raised += 1
                if self.raised == MANY_FAILURES:
                    hasten_tracebacks()
                if only or self.raised >= MANY_FAILURES:
                    name_modules(call.excinfo.tb)
            yield
            recorder.resume()

        def pytest_runtest_logreport(self, report):
            result = self.results.setdefault(report.nodeid, new_result())
            result["seconds"] += getattr(report, "duration", 0)
            if report.failed:
                result["failures"].append(shorten(report.longreprtext))
            elif report.when == "call":
                result["status"] = "passed" if report.passed else "skipped"

        def pytest_runtest_logfinish(self, nodeid, location):
            result = self.results.pop(nodeid, None)
            if result is not None:
                failures = result["failures"]
                status = "failed" if failures else result["status"]
                failure = shorten("\n\n".join(failures[:3]))
                measures = dict(durationMs=1000 * result["seconds"], executed=recorder.take())
                write("test", status=status, failure=failure, **measures, **self.describe(nodeid, location))
                recorder.pause()

        def pytest_keyboard_interrupt(self):
            self.interrupted = True

        def pytest_internalerror(self):
            self.interrupted = True

        def pytest_sessionfinish(self, exitstatus):
            # A SystemExit during collection ends the session too, and exit status 4 is a wrong command line.
            if not self.interrupted and exitstatus != 4 and sys.exc_info()[0] is None:
                report.end(self.imported)

    write = report.write
    return Plugin()


def outermost(nodeid):
    """The class or function at the top of its file. It is empty for the file itself."""
    return nodeid.partition("::")[2].split("[")[0].split("::")[0]


def new_result():
    return {"status": "skipped", "failures": [], "seconds": 0}


def hasten_tracebacks():
    """pytest parses each file of a traceback to find where a statement ends, and a short one shows only its first line."""
    module = sys.modules.get("_pytest._code.code")
    if hasattr(module, "getstatementrange_ast"):
        module.getstatementrange_ast = lambda row, *_, **__: (None, row, row + 1)
    # The first search for source fills caches, which each fork would do again.
    for name, loaded in list(sys.modules.items()):
        if type(loaded) is type(sys) and isinstance(vars(loaded).get("__file__"), str):
            inspect.modulesbyfile.setdefault(loaded.__file__, name)
    inspect.findsource(hasten_tracebacks.__code__)


def name_modules(trace):
    """To show a frame of a file that it does not know, `inspect` resolves the path of every loaded module."""
    known = getattr(inspect, "modulesbyfile", {})
    for frame, _ in traceback.walk_tb(trace):
        file, name = frame.f_code.co_filename, frame.f_globals.get("__name__")
        if frame.f_globals.get("__file__") == file and name in sys.modules:
            known.setdefault(file, name)
