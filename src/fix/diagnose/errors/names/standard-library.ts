import { builtinModules } from 'node:module';
import type { Family } from './source.js';

/** A line to a module: its name, and after a colon the members that people use by their bare names. */
const listings: Partial<Record<Family, string>> = {
  python: `
    abc: ABC ABCMeta abstractmethod
    collections: ChainMap Counter OrderedDict defaultdict deque namedtuple
    typing: Any AnyStr BinaryIO Callable ClassVar Dict Final Generic IO Iterable Iterator List Literal NamedTuple NoReturn Optional Protocol Self Set TYPE_CHECKING TextIO Tuple Type TypeVar TypedDict Union cast overload
    collections.abc: Callable Collection Generator Hashable Iterable Iterator Mapping MutableMapping MutableSequence MutableSet Sequence Sized
    bisect: bisect_left bisect_right insort
    contextlib: ExitStack asynccontextmanager closing contextmanager nullcontext redirect_stdout suppress
    copy: copy deepcopy
    dataclasses: asdict dataclass field fields is_dataclass replace
    datetime: date datetime time timedelta timezone tzinfo
    decimal: Decimal InvalidOperation ROUND_HALF_UP
    enum: Enum Flag IntEnum auto
    fractions: Fraction
    functools: cache cached_property cmp_to_key lru_cache partial reduce singledispatch total_ordering update_wrapper wraps
    heapq: heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest
    inspect: isclass iscoroutinefunction isfunction signature
    io: BytesIO StringIO TextIOWrapper
    itertools: accumulate chain combinations combinations_with_replacement compress count cycle dropwhile filterfalse groupby islice pairwise permutations product repeat starmap takewhile tee zip_longest
    math: ceil comb cos exp factorial floor fsum gcd hypot inf isclose isfinite isinf isnan isqrt lcm log log10 log2 nan perm pi prod sin sqrt trunc
    numbers: Integral Number Real
    operator: add attrgetter eq ge getitem gt index itemgetter le lt methodcaller mul ne neg sub
    os: environ getenv listdir makedirs
    os.path: abspath basename dirname exists isdir isfile join splitext
    pathlib: Path PurePath
    queue: Empty Queue
    random: choice choices randint random randrange sample shuffle uniform
    statistics: mean median stdev
    string: Template ascii_letters ascii_lowercase ascii_uppercase digits punctuation
    sys: maxsize version_info
    textwrap: dedent fill indent wrap
    threading: Event Lock RLock Thread
    time: monotonic perf_counter sleep time
    types: MappingProxyType ModuleType SimpleNamespace
    urllib.parse: parse_qs quote unquote urlencode urljoin urlparse urlsplit
    uuid: UUID uuid4
    warnings: warn
    json: dump dumps load loads JSONDecodeError
    re: compile escape findall finditer fullmatch match search split sub
    argparse array ast asyncio atexit base64 binascii builtins calendar codecs configparser csv difflib errno fnmatch gc
    getpass gettext glob gzip hashlib hmac html importlib ipaddress keyword locale logging mimetypes pickle platform pprint
    secrets shlex shutil signal socket sqlite3 stat struct subprocess tempfile tomllib traceback unicodedata weakref zipfile zlib`,
  javascript: `
    fs: createReadStream createWriteStream existsSync mkdirSync mkdtempSync readFileSync readdirSync statSync writeFileSync
    fs/promises: mkdir readFile readdir stat writeFile
    path: basename dirname extname isAbsolute join normalize relative resolve sep
    url: fileURLToPath pathToFileURL
    util: format inspect isDeepStrictEqual promisify stripVTControlCharacters
    events: EventEmitter once
    crypto: createHash createHmac randomBytes randomUUID
    os: EOL homedir tmpdir
    stream: PassThrough Readable Transform Writable
    module: createRequire
    ${builtinModules.filter((name) => /^[a-z]+$/.test(name)).join(' ')}`,
  go: `
    strings: Builder Contains ContainsAny ContainsRune Count Cut EqualFold Fields HasPrefix HasSuffix Index Join LastIndex NewReader Repeat Replace ReplaceAll Split SplitN ToLower ToUpper Trim TrimLeft TrimPrefix TrimRight TrimSpace TrimSuffix
    strconv: Atoi FormatFloat FormatInt Itoa ParseBool ParseFloat ParseInt ParseUint Quote
    fmt: Errorf Fprintf Fprintln Printf Println Sprint Sprintf
    errors: As Is Join New Unwrap
    bufio bytes cmp context flag io iter log maps math os path reflect regexp runtime slices sort sync time unicode
    container/heap container/list crypto/sha256 database/sql database/sql/driver encoding/base64 encoding/binary encoding/csv
    encoding/hex encoding/json io/fs log/slog math/big math/bits math/rand crypto/rand net net/http net/url os/exec
    path/filepath sync/atomic text/template unicode/utf8`,
  rust: `
    std: cmp env fmt fs io iter mem
    std::collections: BTreeMap BTreeSet BinaryHeap HashMap HashSet VecDeque
    std::cmp: Ordering Reverse`,
};

/** The members that we know of each module, by the name that imports it. */
export function standardLibrary(family: Family): Map<string, string[]> {
  const modules = new Map<string, string[]>();
  for (const line of listings[family]?.trim().split('\n') ?? []) {
    const [names = '', members] = line.trim().split(': ');
    for (const name of names.split(' ')) if (!modules.has(name)) modules.set(name, members?.split(' ') ?? []);
  }
  return modules;
}
