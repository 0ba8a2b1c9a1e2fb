/** The top-level modules of the standard library, with those that recent versions added or dropped. */
const standard = `abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect
  builtins bz2 calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall compression concurrent
  configparser contextlib contextvars copy copyreg cprofile crypt csv ctypes curses dataclasses datetime dbm decimal difflib
  dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib
  functools gc getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr imp importlib
  inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes
  mmap modulefinder msvcrt multiprocessing netrc nntplib ntpath numbers operator optparse os pathlib pdb pickle pickletools
  pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc queue quopri
  random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtpd
  smtplib sndhdr socket socketserver sqlite3 ssl stat statistics string stringprep struct subprocess symtable sys sysconfig
  syslog tabnanny tarfile telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace
  traceback tracemalloc tty turtle types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser
  winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`;

/** Packages that are often imported without being declared, or that are declared under another name. */
const popular = `aiohttp alembic anyio arrow attr attrs boto3 botocore bs4 celery click crypto cryptography cv2 dateutil
  django docx dotenv factory faker fastapi fitz flask freezegun git google grpc httpx hypothesis jax jinja2 jose jsonschema
  jwt lxml magic markdown matplotlib mock moto mysqldb networkx nose numpy openpyxl openssl packaging pandas parameterized
  pendulum pil pkg_resources playwright polars psutil psycopg psycopg2 pyarrow pydantic pymongo pytest pytz redis requests
  responses rest_framework respx rich scipy selenium serial setuptools six skimage sklearn slugify sqlalchemy starlette sympy
  tensorflow toml tomli torch tqdm transformers trio typer typing_extensions urllib3 werkzeug yaml zmq`;

const known = new Set(`${standard} ${popular}`.split(/\s+/));

/** Whether a top-level name is taken by the standard library or by a well-known package. */
export function isKnownModule(name: string): boolean {
  return known.has(name.toLowerCase()) || /^(pytest|django|flask)_/.test(name);
}
