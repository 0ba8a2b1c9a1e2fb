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


def start(request):
    """`threading` does not know of this thread, so neither does a test that counts them."""
    stream = open(os.path.join(request["folder"], "%d.stacks" % os.getpid()), "a", encoding="utf-8")
    stopping, running = _thread.allocate_lock(), _thread.allocate_lock()
    stopping.acquire()
    running.acquire()
    root, main, seconds = os.path.join(request["root"], ""), _thread.get_ident(), request["sampleMs"] / 1000
    # Tests replace a module's clock, but cannot reach these arguments.
    _thread.start_new_thread(watch, (stream, root, main, seconds, stopping, running, monotonic))
    unstopped = [stopping]

    def stop():
        if unstopped:
            unstopped.pop().release()
            running.acquire(timeout=1)
            sleep(THREAD_END_SECONDS)

    # From this version on, a fork beside another thread gives a warning, which a test may take for a failure.
    if sys.version_info >= (3, 12) and hasattr(os, "register_at_fork"):
        os.register_at_fork(before=stop)


def watch(stream, root, main, seconds, stopping, running, clock):
    last, since = None, clock()
    try:
        while not stopping.acquire(timeout=seconds):
            frames = own_frames(sys._current_frames().get(main), root)
            loading = next((frame["file"] for frame in frames if frame["name"] == "<module>"), None)
            step = (Report.written, loading, bool(frames))
            if step != last:
                last, since = step, clock()
            stream.write(dumps(dict(frames=frames[:MOST_FRAMES], forMs=1000 * (clock() - since))) + "\n")
            stream.flush()
    except BaseException:
        pass  # The interpreter is ending, or a test has closed the file.
    finally:
        running.release()


def own_frames(frame, root):
    frames = []
    while frame:
        code = frame.f_code
        if code.co_filename.startswith(root) and "site-packages" not in code.co_filename:
            frames.append(dict(file=code.co_filename, line=frame.f_lineno or code.co_firstlineno, name=code.co_name))
        frame = frame.f_back
    return frames
