"""Watches what a warm process does before it forks. A fork stands for a fresh run only as far as that allows."""

import collections
import gc
import os
import stat
import sys
import threading

from closed_loop_bytecode import FOLDER as BYTECODE

# Each may read source, or share state among the forks, where we cannot see it.
UNSEEN_EVENTS = {
    *("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "os.forkpty", "sqlite3.connect", "mmap.__new__"),
    *("_thread.start_new_thread", "_thread.start_joinable_thread"),
}
# Which of the event's arguments is the path that it makes.
MAKING_EVENTS = {"os.mkdir": 0, "os.rename": 1, "os.symlink": 1, "os.link": 1}
# What these gave at import is stale in a later fork.
CLOCKS = {"time", "time_ns", "monotonic", "monotonic_ns", "perf_counter", "now", "utcnow", "today", "getpid"}


class Past:
    def __init__(self, root, own_folder):
        self.root, self.own_folder = os.path.join(root, ""), own_folder
        self.is_watching = True
        self.opened, self.made = [], []
        self.inherited = open_things()
        self.called = {}
        self.unseen = None
        sys.addaudithook(self.on_event)

    def on_event(self, event, args):
        if not self.is_watching:
            return
        if event in UNSEEN_EVENTS:
            self.unseen = "loading starts a program, a thread or a database"
        elif event == "open" and not isinstance(args[0], int):
            path = absolute(args[0])
            self.opened.append(path)
            if args[2] & (os.O_WRONLY | os.O_RDWR) and (os.path.isfile(path) or not os.path.exists(path)):
                self.made.append(path)
        elif event in MAKING_EVENTS and not os.path.isdir(args[MAKING_EVENTS[event]]):
            self.made.append(absolute(args[MAKING_EVENTS[event]]))

    def follow_calls(self):
        """From here on the project's own code is loaded."""
        self.is_watching, self.unseen = True, None
        self.inherited, self.frozen = open_things(), gc.get_freeze_count()
        called, root = self.called, self.root

        def on_call(frame, event, callee):
            code = frame.f_code
            if event == "call":
                called[id(code)] = code
            elif event == "c_call" and callee.__name__ in CLOCKS and code.co_filename.startswith(root):
                self.unseen = "loading reads the clock"

        self.profiler = on_call
        sys.setprofile(on_call)

    def stop_following(self):
        """Why the calls that were seen do not tell all that the project's code has done, if they do not."""
        was_followed = sys.getprofile() is self.profiler
        sys.setprofile(None)
        # A frozen function cannot be found.
        if not was_followed or gc.get_freeze_count() > self.frozen:
            return "loading hides its functions"
        disassembler = getattr(sys.modules.get("dis"), "_unpack_opargs", None)
        if disassembler and id(disassembler.__code__) in self.called:
            return "loading reads bytecode"
        return self.unseen

    def stop(self):
        """Why a fork would not find things as this process left them, if it would not."""
        self.is_watching = False
        if threading.active_count() > 1:
            return "a thread is running"
        reports = {identity(entry.stat()) for entry in os.scandir(self.own_folder)}
        if open_things() - self.inherited - reports:
            return "a file or a connection is open"
        # The copy is reset before each candidate.
        if any(os.path.lexists(path) and not path.startswith((self.own_folder, BYTECODE)) for path in self.made):
            return "loading writes a file"
        return None

    def readings(self):
        """How often each of the project's files was opened."""
        paths = (os.path.realpath(path) for path in self.opened if path.startswith(self.root))
        return collections.Counter(path for path in paths if os.path.isfile(path))


def absolute(path):
    return os.path.abspath(os.fsdecode(path))


def identity(status):
    return status.st_dev, status.st_ino


def open_things():
    """What forks would share. Devices hold nothing, and the files without a name are the runner's, for output."""
    things = set()
    for name in os.listdir("/dev/fd"):
        try:
            status = os.fstat(int(name))
        except OSError:
            continue
        if not stat.S_ISCHR(status.st_mode) and not (stat.S_ISREG(status.st_mode) and status.st_nlink == 0):
            things.add(identity(status))
    return things
