"""Runs the same tests for one candidate after another, each in a fork. src/runners/warm-protocol.ts has the protocol.

The server stops where the runner is loaded, and none of the project. Its first fork, the collector, goes on until the
tests are collected. A candidate gets a fork of the collector if its code can be swapped in, and else one of the server.
"""

import importlib
import itertools
import linecache
import os
import random
import signal
from json import dumps, loads
from select import select
from time import monotonic, sleep

from closed_loop_past import Past
from closed_loop_swap import CannotSwap, loaded_modules

# In seconds: how often to look for a request, and how often once the search has paused for that long.
POLL, IDLE_POLL, IDLE_AFTER = 0.0003, 0.01, 1
# A runner looks for these before anything else, and a new one has not been opened.
SETTINGS = (".ini", ".toml", ".cfg")

# The one of this process, once it is started.
warm = None


def start(root):
    global warm
    warm = Warm(root)


class Warm:
    def __init__(self, root):
        self.folder = self.report_folder = os.environ["CLOSED_LOOP_WARM"]
        self.runner = os.environ["CLOSED_LOOP_WARM_RUNNER"]
        self.past = Past(root, self.folder)
        self.to_server = self.to_parent = self.last_fork = self.modules = None

    def before_loading(self):
        """Returns only in a fork, with the folder for its report."""
        # A runner that a test starts is part of that test.
        del os.environ["CLOSED_LOOP_WARM"], os.environ["CLOSED_LOOP_WARM_RUNNER"]
        obstacle, read = self.past.stop(), self.past.readings()
        strays, started_at = Strays(), monotonic()
        collector = self.fork_collector()
        if not collector:
            return self.report_folder
        greeting = collector.hear() or {"declined": "the tests are not collected"}
        if "declined" in greeting:
            end_group(collector.pid)
        loading_seconds = monotonic() - started_at

        for number in itertools.count(1):
            request = self.await_request(number)
            if obstacle or any(file in read or file.endswith(SETTINGS) for file in request["changed"]):
                reply = {"outcome": "unknown", "note": obstacle or "the runner has read the file"}
            else:
                reply = greeting if "declined" in greeting else collector.ask(request)
            if "declined" in reply:
                outcome = self.run_in_fork(request, more_seconds=2 * loading_seconds)
                if not outcome:
                    collector.close()
                    importlib.invalidate_caches()
                    return self.report_folder
                reply = {"outcome": outcome, "note": "loaded again, as " + reply["declined"]}
            self.write_reply(number, reply)
            if strays.are_left():
                os._exit(0)

    def before_tests(self):
        """In the collector it returns only in a fork, with the folder for its report."""
        if not self.to_server:
            return self.report_folder
        server, self.to_server = self.to_server, None
        unfollowed = self.past.stop_following()
        obstacle = self.past.stop() or unfollowed
        if obstacle:
            server.say({"declined": obstacle})
            os._exit(0)
        # Kept, or each fork would spend longer on freeing them than on a test.
        self.modules = modules = loaded_modules(self.past)
        request = server.ask({"outcome": "ready"})
        while True:
            try:
                swaps = [swap for file in request["changed"] for swap in swaps_in(modules, file)]
            except CannotSwap as reason:
                request = server.ask({"declined": str(reason)})
                continue
            outcome = self.run_in_fork(request)
            if not outcome:
                server.close()
                for function, code in swaps:
                    function.__code__ = code
                for file in request["changed"]:
                    linecache.cache.pop(modules[file].name, None)
                return self.report_folder
            request = server.ask({"outcome": outcome, "note": "swapped in"})

    def after_tests(self):
        """All that is left for the runner to do is to sum up."""
        os.write(self.to_parent, b".")
        os._exit(0)

    def fork_collector(self):
        """Nothing, in the collector."""
        down, up = os.pipe(), os.pipe()
        pid = fork()
        os.close(down[0] if pid else down[1])
        os.close(up[1] if pid else up[0])
        if pid:
            return Channel(up[0], down[1], pid)
        self.to_server = Channel(down[0], up[1])
        self.past.follow_calls()
        return None

    def run_in_fork(self, request, more_seconds=0):
        """The outcome. Nothing, in the fork."""
        # To free a fork's memory takes a while, which the reply need not wait for.
        if self.last_fork:
            os.waitpid(self.last_fork, 0)
        done, self.to_parent = os.pipe()
        self.last_fork = fork()
        if not self.last_fork:
            os.close(done)
            self.report_folder = request["folder"]
            return None
        os.close(self.to_parent)
        is_done = select([done], [], [], request["timeoutMs"] / 1000 + more_seconds)[0]
        end_group(self.last_fork)
        os.close(done)
        return "ran" if is_done else "timed-out"

    def await_request(self, number):
        file, since = os.path.join(self.folder, "request-%d.json" % number), monotonic()
        while not os.path.exists(file):
            sleep(POLL if monotonic() - since < IDLE_AFTER else IDLE_POLL)
        with open(file, encoding="utf-8") as stream:
            return loads(stream.read())

    def write_reply(self, number, reply):
        name = os.path.join(self.folder, "reply-%d" % number)
        with open(name + ".tmp", "w", encoding="utf-8") as stream:
            stream.write(dumps(reply))
        os.replace(name + ".tmp", name + ".json")


class Channel:
    """Lines of JSON between the server and the collector."""

    def __init__(self, reading, writing, pid=None):
        self.lines, self.writing, self.pid = os.fdopen(reading, "rb"), writing, pid

    def close(self):
        self.lines.close()
        os.close(self.writing)

    def say(self, message):
        os.write(self.writing, dumps(message).encode() + b"\n")

    def hear(self):
        """Nothing, once the other side has ended."""
        return loads(self.lines.readline() or "null")

    def ask(self, message):
        """Neither side is of use without the other."""
        self.say(message)
        return self.hear() or os._exit(0)


class Strays:
    """A daemon leaves its fork's group, and would meet the next candidate. Only the end of the server ends it."""

    def __init__(self):
        self.mark = os.fsencode("CLOSED_LOOP_COPY=%s\0" % os.environ.get("CLOSED_LOOP_COPY"))
        self.known = self.processes()

    def processes(self):
        return {int(name) for name in os.listdir("/proc") if name.isdigit()} if os.path.isdir("/proc/self") else set()

    def are_left(self):
        known, self.known = self.known, self.processes()
        return any(self.is_stray(pid) for pid in self.known - known)

    def is_stray(self, pid):
        try:
            with open("/proc/%d/environ" % pid, "rb") as stream:
                return os.getsid(pid) != os.getsid(0) and self.mark in stream.read()
        except OSError:
            return False


def swaps_in(modules, file):
    if file not in modules:
        raise CannotSwap("the file is not just a loaded module")
    return modules[file].swaps()


def fork():
    """The fork leads a group of its own. It keeps the seed that the project may have set, which Python would replace."""
    state = random.getstate()
    pid = os.fork()
    if not pid:
        os.setpgid(0, 0)
        random.setstate(state)
    return pid


def end_group(leader):
    try:
        os.killpg(leader, signal.SIGKILL)
    except OSError:
        pass
