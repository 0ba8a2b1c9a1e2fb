"""Says at intervals where the main thread is, for src/runners/reports/live-report.ts."""

import _thread
import os
import sys
from json import dumps
from time import monotonic, sleep

from closed_loop_report import Report

# Deeper frames are a recursion, and say nothing new.
MOST_FRAMES = 60
# The system's thread outlives its function by a moment.
THREAD_END_SECONDS = 0.01
# Before 3.13, reading a frame's variables keeps their objects alive. Code that uses these names could notice.
NOTICES_READING = frozenset(["gc", "weakref", "ref", "getrefcount", "tracemalloc", "locals", "vars"])
PLAIN_TYPES = (int, float, str, bytes, bool)


def start(request):
    """`threading` does not know of this thread, so neither does a test that counts them."""
    stream = open(os.path.join(request["folder"], "%d.stacks" % os.getpid()), "a", encoding="utf-8")
    stopping, running = _thread.allocate_lock(), _thread.allocate_lock()
    stopping.acquire()
    running.acquire()
    root, main, seconds = os.path.join(request["root"], ""), _thread.get_ident(), request["sampleMs"] / 1000
    values_after_ms = request.get("valuesAfterMs", float("inf"))
    # Tests replace a module's clock, but cannot reach these arguments.
    _thread.start_new_thread(watch, (stream, root, main, seconds, values_after_ms, stopping, running, monotonic))
    unstopped = [stopping]

    def stop():
        if unstopped:
            unstopped.pop().release()
            running.acquire(timeout=1)
            sleep(THREAD_END_SECONDS)

    # From this version on, a fork beside another thread gives a warning, which a test may take for a failure.
    if sys.version_info >= (3, 12) and hasattr(os, "register_at_fork"):
        os.register_at_fork(before=stop)


def watch(stream, root, main, seconds, values_after_ms, stopping, running, clock):
    last, since = None, clock()
    try:
        while not stopping.acquire(timeout=seconds):
            frames = own_frames(sys._current_frames().get(main), root, 1000 * (clock() - since) >= values_after_ms)
            loading = next((frame["file"] for frame in frames if frame["name"] == "<module>"), None)
            step = (Report.written, loading, bool(frames))
            if step != last:
                last, since = step, clock()
            stream.write(dumps(dict(frames=frames[:MOST_FRAMES], forMs=1000 * (clock() - since))) + "\n")
            stream.flush()
        # The last stack must not pass for that of all that follows.
        stream.write(dumps(dict(frames=[], forMs=0)) + "\n")
        stream.flush()
    except BaseException:
        pass  # The interpreter is ending, or a test has closed the file.
    finally:
        running.release()


def own_frames(frame, root, with_values):
    frames = []
    while frame:
        code = frame.f_code
        if code.co_filename.startswith(root) and "site-packages" not in code.co_filename:
            frames.append(dict(file=code.co_filename, line=frame.f_lineno or code.co_firstlineno, name=code.co_name))
            if with_values and len(frames) <= MOST_FRAMES and NOTICES_READING.isdisjoint(code.co_names):
                frames[-1]["values"] = values_of(frame)
        frame = frame.f_back
    return frames


def values_of(frame):
    """Digests, as a variable may hold a secret. No code of the project's runs for them."""
    return {name: digest(value) for name, value in list(frame.f_locals.items())}


def digest(value):
    return "%x" % hash((value if type(value) in PLAIN_TYPES else id(value), "digest"))
