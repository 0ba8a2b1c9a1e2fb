"""Reads what Closed Loop asks for, and writes the records that src/runners/reports/hook-report.ts reads."""

import json
import os
import sys
import time

LONGEST_TEXT = 24000


def read_request():
    file = os.environ.get("CLOSED_LOOP_REQUEST")
    if not file:
        return None
    with open(file, encoding="utf-8") as stream:
        return dict(json.load(stream), folder=os.path.dirname(file))


def warm_process(runner):
    """The `Warm` of closed_loop_warm.py, if this process was started as one for this runner."""
    warm = getattr(sys.modules.get("closed_loop_warm"), "warm", None)
    return warm if warm and warm.runner == runner else None


class Report:
    # The records of all reports of this process.
    written = 0

    def __init__(self, request, runner):
        # A runner that a test starts is part of that test, and must not report.
        os.environ.pop("CLOSED_LOOP_REQUEST", None)
        self.runner, self.cwd, self.pid = runner, os.getcwd(), None
        # Tests replace these with mocks.
        self.dumps, self.getpid = json.dumps, os.getpid
        self.start_in(request["folder"])

    def start_in(self, folder):
        """Each process starts its report once. A fork that does not stays silent."""
        if self.pid != self.getpid():
            if self.pid:
                self.stream.close()
            self.pid = self.getpid()
            name = "%d-%d.jsonl" % (time.time() * 1e6, self.pid)
            self.stream = open(os.path.join(folder, name), "a", encoding="utf-8")
            self.write("start", runner=self.runner, separator="::", cwd=self.cwd)

    def write(self, kind, **fields):
        if self.getpid() == self.pid:
            Report.written += 1
            self.stream.write(self.dumps(dict(fields, type=kind)) + "\n")
            self.stream.flush()

    def end(self, executed):
        self.write("end", executed=executed)
        self.stream.close()


def shorten(text):
    half = LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else text[:half] + "\n[...]\n" + text[-half:]


def is_selected(request, file):
    """Whether `file` holds a test that was asked for. A unit without names may be a folder."""
    return any(file == test["file"] or file.startswith(os.path.join(test["file"], "")) for test in request["only"])


def selected_names(request):
    """The names that were asked for, or None if whole units were."""
    only = request.get("only")
    if not only or not all(test["names"] for test in only):
        return None
    return {name for test in only for name in test["names"]}
