"""Records which lines of the project run."""

import os
import sys
import threading


def start_recorder(request):
    if not request["coverage"]:
        return Recorder(request["root"])
    if hasattr(sys, "monitoring") and sys.monitoring.get_tool(Monitor.TOOL) is None:
        return Monitor(request["root"])
    return Tracer(request["root"])


class Recorder:
    """Records nothing. Its subclasses do."""

    def __init__(self, root):
        self.root = os.path.join(root, "")
        self.lines = {}

    def take(self):
        """The lines by file since the last call."""
        return None

    def pause(self):
        """For the runner's own work, such as writing a traceback."""

    def resume(self):
        pass

    def is_own(self, file):
        return file.startswith(self.root) and "site-packages" not in file and file.endswith(".py")

    def drain(self):
        lines, self.lines = self.lines, {}
        by_file = {}
        for (file, _, _), numbers in list(lines.items()):
            by_file.setdefault(file, set()).update(numbers.copy())
        return {file: sorted(number for number in numbers if number) for file, numbers in by_file.items()}


class Monitor(Recorder):
    """From Python 3.12 on, each line costs one call a test."""

    TOOL = 4

    def __init__(self, root):
        super().__init__(root)
        self.monitoring = sys.monitoring
        self.monitoring.use_tool_id(self.TOOL, "closed-loop")
        self.monitoring.register_callback(self.TOOL, self.monitoring.events.LINE, self.on_line)
        self.monitoring.set_events(self.TOOL, self.monitoring.events.LINE)

    def on_line(self, code, line):
        if self.is_own(code.co_filename):
            self.lines.setdefault((code.co_filename, 0, ""), set()).add(line)
        return self.monitoring.DISABLE

    def take(self):
        lines = self.drain()
        self.monitoring.restart_events()
        return lines


class Tracer(Recorder):
    """Tracing slows every line, so a test that has long shown nothing new runs on without it."""

    PATIENCE = 50000

    def __init__(self, root):
        super().__init__(root)
        self.own = {}
        self.settrace = sys.settrace
        self.take()

    def on_call(self, frame, event, argument):
        code = frame.f_code
        file = code.co_filename
        own = self.own.get(file)
        if own is None:
            own = self.own[file] = self.is_own(file)
        if not own:
            self.idle += 0.1
            if self.idle > self.PATIENCE:
                self.settrace(None)
            return None
        seen = self.lines.setdefault((file, code.co_firstlineno, code.co_name), set())

        def on_line(frame, event, argument):
            if frame.f_lineno not in seen:
                seen.add(frame.f_lineno)
                self.idle = 0
            elif self.idle > self.PATIENCE:
                self.settrace(None)
            else:
                self.idle += 1
            return on_line

        return on_line

    def pause(self):
        self.settrace(None)

    def resume(self):
        self.idle = 0
        self.settrace(self.on_call)

    def take(self):
        threading.settrace(self.on_call)
        self.resume()
        return self.drain()
