"""Refuses writes, removals and connections outside the sandbox, and logs each refusal.

guard-rules.cjs does the same for Node.js, and src/sandbox/confine/runtime-guard.ts describes the rules.
"""

import errno
import functools
import json
import os
import re
import sys

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
DEVICES = re.compile(r"(/dev/(null|zero|full|tty|std\w+|ptmx|(fd|pts)/\d+)|/proc/\w+/fd/.*|(\\\\\.\\)?nul)$", re.I)
LOOPBACK = re.compile(r"(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:127\.[\d.]+|)$", re.I)
ABSOLUTE_PATH = re.compile(r"""(?<![\w.:/\\-])(?:[A-Za-z]:)?[\\/][^\s'";]*""")
# Compiled clients open their files and connections where no audit event is raised.
CLIENTS = re.compile(
    r"(psycopg2\._psycopg|psycopg(_binary|_c|\.pq\._pq_ctypes)|MySQLdb\._mysql|_mysql_connector|pyodbc|pymssql|cx_Oracle"
    r"|pycurl|grpc\._cython|confluent_kafka|zmq|uvloop|_?duckdb|apsw|lmdb|_dbm|_gdbm)$"
)

# Tests replace these with mocks.
_open, _write, _close = os.open, os.write, os.close
_realpath, _exists, _isdir = os.path.realpath, os.path.exists, os.path.isdir


def install(rules_file):
    with open(rules_file, encoding="utf-8") as file:
        guard = Guard(json.load(file))
    checks = guard.checks()

    def audit(event, args):
        if event in checks:
            checks[event](*args)

    sys.addaudithook(audit)
    # These raise no event, or one that leaves out the folder which the path starts from.
    os.open = guard.before(os.open, lambda path, flags, mode=0, dir_fd=None: guard.opened(path, None, flags, dir_fd))
    for name in ("mkfifo", "mknod"):
        if hasattr(os, name):
            setattr(os, name, guard.before(getattr(os, name), lambda path, *_, **__: guard.itself(path)))
    guard_attachments(guard)


def guard_attachments(guard):
    """A statement can open a second database, with ATTACH or VACUUM INTO, and that raises no event."""
    try:
        import _sqlite3
    except ImportError:
        return
    connect = _sqlite3.connect

    def authorize(action, name, *_):
        # SQLite gives no name for a parameter. An error raised here denies the statement.
        if action == _sqlite3.SQLITE_ATTACH:
            if name is None:
                guard.escape("attach", "a database")
            else:
                guard.database(name)
        return _sqlite3.SQLITE_OK

    def connected(*args, **kwargs):
        connection = connect(*args, **kwargs)
        _sqlite3.Connection.set_authorizer(connection, authorize)
        return connection

    _sqlite3.connect = functools.update_wrapper(connected, connect)


class Guard:
    def __init__(self, rules):
        self.rules = rules
        self.logged = set()
        self.environment = dict(os.environ)

    def checks(self):
        through, itself = self.through, self.itself
        return {
            "open": self.opened,
            "os.remove": self.removed,
            "os.rmdir": self.removed,
            "shutil.rmtree": self.removed,
            "os.mkdir": self.made,
            "os.rename": lambda old, new, old_fd, new_fd: (itself(old, old_fd), itself(new, new_fd)),
            # A write to a hard link is a write to its source.
            "os.link": lambda old, new, old_fd, new_fd: (through(old, old_fd), itself(new, new_fd)),
            "os.symlink": lambda _, link, folder: itself(link, folder),
            "os.truncate": lambda path, _: through(path),
            "os.chmod": lambda path, _, folder: through(path, folder),
            "os.chown": lambda path, _, __, folder: through(path, folder),
            "os.utime": lambda path, _, __, folder: through(path, folder),
            "os.chflags": lambda path, _: through(path),
            "os.setxattr": lambda path, *_: through(path),
            "os.removexattr": lambda path, _: through(path),
            "sqlite3.connect": self.database,
            "socket.bind": lambda _, address: itself(address) if is_file_socket(address) else None,
            "socket.connect": self.connected,
            "socket.sendto": self.connected,
            "socket.sendmsg": self.connected,
            "socket.getaddrinfo": lambda host, port, *_: self.reached(host, port) if port else None,
            "subprocess.Popen": lambda program, args, cwd, env: self.started(program, args, env, cwd),
            "os.posix_spawn": self.started,
            "os.exec": self.started,
            "os.spawn": lambda _, program, args, env: self.started(program, args, env),
            "os.system": lambda command: self.started("sh", ["sh", "-c", command], None),
            "os.startfile": lambda path, _: self.escape("open", path),
            "os.kill": self.killed,
            "os.killpg": self.killed,
            "ctypes.dlsym": lambda _, name: self.escape("call", name),
            "import": lambda name, *_: self.escape("client", name) if CLIENTS.match(name) else None,
        }

    def before(self, function, check):
        guarded = Guarded(function, check)
        for supporting in (os.supports_dir_fd, os.supports_fd):
            if function in supporting:
                supporting.add(guarded)
        return guarded

    def opened(self, path, _mode, flags, folder=None):
        # tempfile opens a folder, and with it a file that has no name or whose own name is checked next.
        if flags & WRITING and path != self.rules["log"] and not is_folder(path, folder):
            self.through(path, folder)

    def removed(self, path, folder=None):
        if os.path.lexists(absolute(path, folder)):
            self.itself(path, folder)

    def made(self, path, _mode, folder):
        if not _exists(absolute(path, folder)):
            self.through(path, folder)

    def database(self, name):
        name = os.fsdecode(name)
        if name not in ("", ":memory:") and not re.search(r"^file::memory:|[?&]mode=(ro|memory)\b", name):
            self.through(re.sub(r"^file:(//)?|\?.*", "", name))

    def through(self, path, folder=None):
        if not isinstance(path, int) and not DEVICES.match(os.fsdecode(path)):
            self.write(_realpath(absolute(path, folder)))

    def itself(self, path, folder=None):
        """For a call that works on a link itself, as a removal does."""
        parent, name = os.path.split(absolute(path, folder))
        is_link_itself = name not in ("", ".", "..")
        self.write(os.path.join(_realpath(parent), name) if is_link_itself else _realpath(os.path.join(parent, name)))

    def write(self, file):
        # Where the folder is missing, the system's own error is the truer one.
        if not self.is_writable(file) and _exists(os.path.dirname(file)):
            self.refuse("write", file, errno.EROFS)

    def is_writable(self, file):
        spelt = os.path.normcase(file) + os.sep
        for one in reversed(self.rules["access"]):
            if spelt.startswith(os.path.normcase(one["path"]).rstrip(os.sep) + os.sep):
                return one["isWritable"]
        return False

    def connected(self, _socket, address):
        if isinstance(address, tuple) and isinstance(address[0], (str, bytes)):
            self.reached(address[0], address[1])
        elif is_file_socket(address) and not self.rules["hasNetwork"]:
            file = _realpath(os.fsdecode(address))
            if not _exists(file):
                self.log("service", file)  # The wall may be hiding it.
            elif not self.is_writable(file) and file not in self.rules["services"]:
                self.refuse("service", file, errno.ECONNREFUSED)

    def reached(self, host, port):
        if self.rules["hasNetwork"]:
            return
        host = os.fsdecode(host or "")
        if not LOOPBACK.match(host) and host != sys.modules["_socket"].gethostname():
            self.refuse("network", "%s:%s" % (host, port), errno.ENETUNREACH)
        if str(port) in self.rules["closed"]:
            self.refuse("service", port, errno.ECONNREFUSED)

    def started(self, program, args, env, cwd=None):
        words = [os.fsdecode(word) for word in ([args] if isinstance(args, (str, bytes)) else args)]
        # The sandbox's own interpreter loads this guard whatever its environment, unless -S keeps it from site.
        is_guarded = os.fsdecode(program or words[0]) == sys.executable and sys.prefix != sys.base_prefix
        if is_guarded and not any(re.match(r"-[A-Za-z]*S", word) for word in words):
            return
        env = {os.fsdecode(name): os.fsdecode(value) for name, value in (os.environ if env is None else env).items()}
        paths = [name + "= " + value for name, value in env.items() if value != self.environment.get(name)]
        self.escape(*[one for one in paths if "= /" in one], *words, "in", absolute(cwd or "."))

    def killed(self, pid, signal):
        try:
            is_ours = pid > 0 and os.getsid(pid) == os.getsid(0)
        except (AttributeError, OSError):
            is_ours = False
        if signal and not is_ours:
            self.escape("kill", "a process" if pid > 0 else "a group")

    def escape(self, *words):
        """For what no guard can follow. Paths in the sandbox differ from run to run, so they all count as one."""

        def in_sandbox(match):
            return "<sandbox>" if self.is_writable(_realpath(match.group())) else match.group()

        target = " ".join(ABSOLUTE_PATH.sub(in_sandbox, " ".join(map(str, words))).split())
        if "escapes" not in self.rules:
            self.log("learned", target)
        elif target not in self.rules["escapes"]:
            self.refuse("escape", target, errno.EPERM)

    def refuse(self, kind, target, code):
        self.log(kind, target)
        raise OSError(code, os.strerror(code) + " (refused by Closed Loop)", str(target))

    def log(self, kind, target):
        line = "%s %s\n" % (kind, str(target).replace("\n", " "))
        if line not in self.logged:
            self.logged.add(line)
            descriptor = _open(self.rules["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            _write(descriptor, line.encode("utf-8", "replace"))
            _close(descriptor)


class Guarded:
    """Stands for a built-in function. A plain function would become a method in a class that holds it, as pathlib's did."""

    def __init__(self, function, check):
        self.function, self.check, self.__name__ = function, check, function.__name__

    def __call__(self, *args, **kwargs):
        self.check(*args, **kwargs)
        return self.function(*args, **kwargs)


def is_file_socket(address):
    return isinstance(address, (str, bytes)) and os.fsdecode(address)[:1] not in ("", "\0")


def is_folder(path, folder):
    return not isinstance(path, int) and _isdir(absolute(path, folder))


def absolute(path, folder=None):
    """`folder` is an open descriptor, or None or -1 for the current folder. Nothing is normalised, as `link/..` must not be."""
    if folder is None or folder < 0:
        start = "" if os.path.isabs(path) else os.getcwd()
    elif sys.platform == "darwin":
        import fcntl

        start = os.fsdecode(fcntl.fcntl(folder, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    else:
        start = os.readlink("/proc/self/fd/%d" % folder)
    return os.path.join(start, os.fsdecode(path))
