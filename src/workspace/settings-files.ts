import path from 'node:path';
import type { Setting } from './secret-values.js';

/**
 * `env` and `keys` hold nothing but settings and credentials. `data` is JSON, YAML, TOML, INI and the like, and `code`
 * a program's source. Any other file is `text`, unless a tool `made` it from what is public.
 */
export type FileKind = 'env' | 'keys' | 'data' | 'code' | 'text' | 'made';

const kinds: [FileKind, RegExp][] = [
  [
    'made',
    /(\.(lock|lockb|sum|map|min\.js|d\.ts|py[co]|tsbuildinfo|pub)|[.-]lock\.\w+|shrinkwrap\.json)$|\.(egg|dist)-info\//,
  ],
  [
    'env',
    /(^|\/)(\.env([._-][^/]*)?|\.envrc([.-][^/]*)?|\.flaskenv|\.dev\.vars[^/]*|[^/]+\.env|env\.(local|dev|test|prod)\w*)$/,
  ],
  ['keys', /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|token|secret)$|(^|\/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*$/],
  [
    'keys',
    /(^|\/)([._]netrc|\.pgpass|\.htpasswd|\.git-credentials|\.?([\w-]+[_-])?(token|password|secret|api_?key)(\.txt)?)$/,
  ],
  ['code', /\.(py|[cm]?[jt]sx?|go|rs|rb|php|java|kt|cs|exs?|lua)$/],
  ['data', /\.(json[c5]?|ya?ml|toml|ini|cfg|cnf|conf|config|properties|xml|tfvars|tfstate|sh|local)$/],
  ['data', /(^|\/)(\.\w+rc|\.?(credentials|secrets|config|kubeconfig|settings)(\.txt)?)$/],
];

const string = String.raw`(?<!\\)(?:"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\`[^\`]*\`)`;
const comment = String.raw`(?<!\S)(?:(?:#|//).*|/\*[\s*][^]{0,5000}?\*/)`;
/** A comment; a string, and what makes it a name; or a bare name, perhaps with a type, that is given a value. */
const token = new RegExp(
  String.raw`${comment}|(${string})(\s*:|\]?\s*=(?!=)|(?<=["'][A-Z_]+["']),)?|(?<![\w.-])([\w.-]+)(?::[ \w&[\]]{1,40}(?==)|\s*(?=[:=]))`,
  'g',
);
const namedLine = /^(?:export |set |- )?\s*(?:\/\/\S*:)?([\w.@-]+)\s*(?:=|:(?!\/\/))\s*(.*)$/;

export function kindOfFile(file: string): FileKind {
  return kinds.find(([, pattern]) => pattern.test(file.toLowerCase()))?.[0] ?? 'text';
}

/** Whether the path says that the file holds one machine's own settings. */
export function isNamedAsSettings(file: string): boolean {
  const settingsWord =
    /(^|[/._-])(\w*settings|conf|\w*configs?|configuration|secrets?|credentials?|local|private|env|keys|db|database|instance)([/._-]|$)/i;
  return settingsWord.test(file) || /(^|\/)\.\w+rc$/i.test(file);
}

/** Whether the path says that the file is a build's output, or data for tests. */
export function isNamedAsData(file: string): boolean {
  const dataFolder =
    /(^|\/)_*(dist|build|out|lib|target|gen|generated|static|public|assets|locales?|coverage|(test_?)?data|fixtures?|snapshots?|cassettes|mocks?|samples?)_*\//i;
  return dataFolder.test(file);
}

/**
 * Every value of a file, under the last name before it. One reader serves all formats, since a parser would refuse a
 * file with a slip in it, whose secrets are no less secret.
 */
export function settingsIn(file: string, text: string): Setting[] {
  const kind = kindOfFile(file);
  const name = path.posix.basename(file);
  if (kind === 'code' || /\.json[c5]?$/.test(file)) return quotedSettings(name, text);
  if (kind === 'keys') return keysIn(name, text);
  const elements = [...text.matchAll(/<([\w.-]+)>([^<>]+)<\//g)].map(([, name = '', value = '']) => ({ name, value }));
  return [...quotedSettings(name, text), ...(file.endsWith('.xml') ? elements : bareSettings(name, text))];
}

function quotedSettings(name: string, text: string): Setting[] {
  const settings: Setting[] = [];
  for (const [, quoted, makesName, bare] of text.matchAll(token)) {
    const value = quoted?.replace(/^("""|'''|.)([^]*)\1$/, '$2');
    if (bare ?? makesName) name = bare ?? value ?? name;
    else if (value) settings.push(...[...new Set([unescaped(value), value])].map((value) => ({ name, value })));
  }
  return settings;
}

/** A line with no name of its own goes on with the one above, as in a list or a block of YAML. */
function bareSettings(name: string, text: string): Setting[] {
  const settings: Setting[] = [];
  for (const line of text.split('\n').map((one) => one.trim())) {
    if (/^([#;[]|$)/.test(line)) continue;
    const [, own, rest = line.replace(/^- /, '')] = namedLine.exec(line) ?? [];
    name = own ?? name;
    const value = rest.replace(/\s#.*/, '').trim();
    const plain = value.replace(/^(["'])(.*)\1,?$/, '$2');
    if (plain && !/^[[{|>]/.test(value)) settings.push({ name, value: plain });
  }
  return settings;
}

function keysIn(name: string, text: string): Setting[] {
  const lines = text.split('\n').map((line) => line.trim());
  let values = lines.filter((line) => !/^(-----|#|$)/.test(line));
  if (name.endsWith('netrc')) values = [...text.matchAll(/\bpassword\s+(\S+)/g)].map((match) => match[1] ?? '');
  if (/pgpass|htpasswd/.test(name)) values = values.map((line) => line.slice(line.lastIndexOf(':') + 1));
  return values.map((value) => ({ name, value }));
}

function unescaped(value: string): string {
  return value.replace(/\\(u[\da-f]{4}|[n"'\\/$])/gi, (_, code: string) => {
    if (code.length > 1) return String.fromCharCode(parseInt(code.slice(1), 16));
    return code === 'n' ? '\n' : code;
  });
}
