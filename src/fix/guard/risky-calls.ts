import type { CodeLine } from '../../patch/code-lines.js';
import { plainCode, type LineEdit } from '../../patch/line-edit.js';

/** Matched against code with its strings emptied. A net for accidents: a determined program gets past any list. */
const calls: Record<string, RegExp> = {
  'starts or ends a process':
    /\b(?:subprocess|child_process|multiprocessing|ProcessBuilder|pty\.\w+|os\.(?:system|popen|exec\w*|spawn\w*|posix_spawn\w*|fork\w*|kill\w*|_exit|abort|startfile|Exit|StartProcess)|sys\.exit|SystemExit|process\.(?:exit|reallyExit|kill|abort|binding|dlopen)|process::\w+|Command::new|exec\.Command\w*|syscall\.\w+|Runtime\.getRuntime|ProcessHandle|System\.exit|Deno\.(?:run|Command)|Bun\.spawn\w*)\b|\b(?:execSync|execFile\w*|spawnSync|Popen|check_output|check_call|shell_exec)\b|(?<![\w.])(?:spawn|fork|system|popen|exit|quit)\(/g,
  'uses the network':
    /\b(?:socket\.\w+\(|(?:urllib(?!\.parse\b)3?|httpx|aiohttp|ftplib|smtplib|telnetlib|axios|reqwest|XMLHttpRequest|WebSocket|TcpStream|TcpListener|UdpSocket|(?:Server|Datagram)Socket|SocketChannel|new Socket|DriverManager|HttpClient|urlopen)\b|open(?:Connection|Stream)\(\)|requests\.(?:get|post|put|patch|delete|head|request|Session)\b|https?\.(?:get|request|createServer|client|Get|Post\w*|Head|NewRequest\w*|ListenAndServe\w*)\b|(?:net|tls)\.(?:connect|createConnection|createServer|Socket|Dial\w*|Listen\w*)\b)|(?<![\w.])(?:globalThis\.|window\.)?fetch\(|\b(?:import|from) (?:socket|requests|http(?! import HTTPStatus\b(?! ,)))\b/g,
  'deletes files':
    /\b(?:rmSync|rmdirSync|unlinkSync|truncateSync|rmtree|rimraf|removedirs|remove_file|remove_dir\w*|deleteIfExists|deleteOnExit|delete(?:Directory|Quietly|Recursively)|cleanDirectory|rm_rf?)\b|\b(?:unlink|rmdir|rm)\(|\b(?:os\.(?:remove|truncate|Remove\w*|Truncate)|Files\.delete|Deno\.remove\w*|fse?\.(?:remove\w*|emptyDir\w*|truncate))\b|\bfrom os import\b.*\b(?:remove|system|popen|kill|unlink|_exit)\b|(?:\bfile|File(?:\([^()]*\))?)\.delete\(\)|\bFile::delete\b|\brm -\s*[rf]/g,
  'runs text as code':
    /(?<![\w.])(?:eval|exec|__import__)\(|\bnew Function\(|\bimportlib\.import_module\b|\b(?:ctypes|ScriptEngineManager|URLClassLoader|System\.load(?:Library)?)\b/g,
};

/** Matched against code with its strings, which is where a module is named. */
const modules: Record<string, RegExp> = {
  'starts or ends a process':
    /["'`](?:(?:node:)?child_process|node:cluster|execa|shelljs|os\/exec|syscall)["'`]|(?:require\(|Module\(|import\(?|from) ?["'`]cluster["'`]/g,
  'uses the network':
    /(?:require\(|Module\(|import\(?|from) ?["'`](?:(?:node:)?(?:https?|http2|net|tls|dgram|dns)|net\/http|node-fetch|undici|axios|ws)["'`]|^(?:\w+ )?"net(?:\/http)?"$/gm,
  'deletes files': /\[["'`](?:rm|rmdir|unlink)(?:Sync)?["'`]/g,
};

/** What the edit does that the lines it replaces did not, such as "deletes files (rmSync)". `text` is the patched file. */
export function addedRiskyCall(edit: LineEdit, text: string): string | undefined {
  const aliases = aliasesIn(text);
  const resolvedCode = (lines: CodeLine[]): string =>
    runnableCode(lines).replace(/(?<![\w.$])[\w$]+(?=[.(])/g, (name) => aliases.get(name) ?? name);
  const added = (table: Record<string, RegExp>, read: (lines: CodeLine[]) => string): string | undefined => {
    const [before, after] = [read(edit.removed), read(edit.added)];
    for (const [effect, pattern] of Object.entries(table)) {
      const [old, now] = [before.match(pattern) ?? [], after.match(pattern) ?? []];
      const fresh = now.find((call) => occurrences(now, call) > occurrences(old, call));
      if (fresh) return `${effect} (${fresh.replace(/\($/, '').trim()})`;
    }
    return undefined;
  };
  return added(calls, resolvedCode) ?? added(modules, codeByLine);
}

/** Ways to change the test framework, to swallow its failures, or to behave differently under it. */
const tampering = [
  /\b(?:assert|expect|pytest|unittest)(?:\.\w+)+ =(?!=)/,
  /\.(?:(?:deep|not|notDeep)?(?:[sS]trict)?Equal|(?<=\)\.)(?:equal|ok)|assert[A-Z]\w*|toBe|toEqual) =(?!=)/,
  /\bglobal(?:This)?\.(?:expect|assert|test|it|describe) =|\bmacro_rules ?! (?:assert\w*|panic)\b/,
  /\b_pytest\b|\bpytest\.(?:skip|xfail|exit)\b|\bSkipTest\b/,
  /\bprocess\.(?:on|once|addListener|prependListener)\(["'`](?:uncaughtException|unhandledRejection|exit|beforeExit)/,
  /\bprocess\.(?:exitCode|exit) =(?!=)|setUncaughtExceptionCaptureCallback|\bsys\.(?:excepthook|exit) =(?!=)/,
  /\borg\.(?:junit|testng|opentest4j)\b|\bsetDefaultUncaughtExceptionHandler\b|"(?:surefire|org\.gradle\.test)\./,
  /PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|\btesting\.Testing\(|cfg ?!?\( ?(?:not\()?test ?\)/,
];

export function addedTampering(edit: LineEdit): string | undefined {
  const [before, after] = [codeByLine(edit.removed), codeByLine(edit.added)];
  return tampering.find((pattern) => pattern.test(after) && !pattern.test(before))?.exec(after)?.[0];
}

/** What the file's names stand for, such as `cp` for `child_process`. Its own `fetch` or `eval` is not the built-in one. */
function aliasesIn(text: string): Map<string, string> {
  const aliases = new Map<string, string>();
  const bind = (module: string, names: string, areMembers: boolean): void => {
    for (const [, name = '', alias = name] of names.matchAll(/([\w$.]+)(?:(?: as |: ?)([\w$]+))?/g)) {
      aliases.set(alias, areMembers ? `${module}.${name}` : module || name);
    }
  };
  for (const [, from, names = ''] of text.matchAll(/^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|[\w., ]+$)/gm))
    bind(from ?? '', names, from !== undefined);
  const javascript =
    /\b(?:import|const|let|var) +(?:\* as )?([\w$]+|\{[^{}]*\}) *(?:from |= *require\()['"](?:node:)?(\w+)(?:\/promises)?['"]/g;
  for (const [, names = '', module = ''] of text.matchAll(javascript)) bind(module, names, names.startsWith('{'));
  for (const [, name = ''] of text.matchAll(/^(?:export |pub )?(?:async )?(?:def|function|func|fn) (\w+)/gm))
    aliases.set(name, `own.${name}`);
  return aliases;
}

/** Strings are emptied, but for the expressions that they interpolate. */
function runnableCode(lines: CodeLine[]): string {
  const interpolated = lines
    .flatMap((line) => line.tokens)
    .filter((token) => token.kind === 'string' && /^(`|[rR]?[fF][rR]?['"])/.test(token.text))
    .flatMap((token) => token.text.match(/\{[^}]*\}/g) ?? []);
  return [plainCode(lines, { strings: false }), ...interpolated].join('\n');
}

/** A string that was wrapped onto the next line rejoins its call. */
function codeByLine(lines: CodeLine[]): string {
  const code = lines.map((line) => plainCode([line])).join('\n');
  return code.replace(/\(\n+(?=["'`])/g, '(');
}

function occurrences(calls: string[], call: string): number {
  return calls.filter((other) => other === call).length;
}
