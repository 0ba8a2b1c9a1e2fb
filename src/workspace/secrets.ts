import path from 'node:path';
import { loadConfig, type ProjectConfig } from './config.js';
import { decodeText } from './decode.js';
import { listIgnored } from './files.js';
import { childrenOf } from './folders.js';
import { listSubmodules } from './git-reader.js';
import { maskOf, type Mask } from './mask.js';
import {
  credentialsInside,
  hasKnownToken,
  isAddress,
  isHarmless,
  isWording,
  namesCredential,
  secretsOf,
  urlPasswords,
  type Secret,
  type Setting,
} from './secret-values.js';
import { isNamedAsData, isNamedAsSettings, kindOfFile, settingsIn } from './settings-files.js';
import { readSmallFile } from './small-file.js';

/** Set by the system, shells, editors, toolchains and CI. Only their credentials are masked. */
const systemVariable =
  /^(_|PATH(EXT)?|\w*_?PATH|HOME\w*|(OLD)?PWD|INIT_CWD|USER\w*|LOGNAME|HOSTNAME|COMPUTERNAME|SHELL\w*|LANG\w*|TZ|PS\d|(COLOR)?TERM\w*|DISPLAY|EDITOR|PAGER|LESS\w*|LS_?COLORS|NODE(_\w+)?|PYTHON\w*|GO[A-Z0-9]+|RUST\w*|(LC|XDG|DBUS|SSH|GIT|GITHUB|CI|RUNNER|VSCODE|ELECTRON|npm|NVM|CARGO|CONDA|PYTEST|PROCESSOR|BASH_FUNC|CLOSED_LOOP)_.*)$/i;
/** Dependencies, builds and caches: large, and made from what is public. */
const madeFolder =
  /(^|\/)(node_modules|\.?venv[^/]*|\.git|\.tox|\.nox|\.next|\.yarn|[^/]*cache[^/]*|target|dist|build|out|coverage|htmlcov|vendor|[^/]*\.egg-info)\/$/;
/** A settings file is small and lies near the top. These keep a tree of ignored data from costing seconds. */
const most = { fileBytes: 256 * 1024, files: 200, folders: 100, depth: 2, entriesOfFolder: 200, secretsOfFile: 500 };
/** A tool says in its first comment that it made a file. */
const headerChars = 1000;
const privateKey = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\n)+\w/;

/**
 * The mask for a repository: of the values of `env`, of `testEnv`, of the variables that the test command or `command`
 * sets, and of git-ignored settings files.
 */
export async function loadMask(root: string, env: NodeJS.ProcessEnv = process.env, command = ''): Promise<Mask> {
  // No test runs with a configuration that cannot be read, and whoever needs it reports that.
  const [config, files] = await Promise.all([loadConfig(root).catch((): ProjectConfig => ({})), ignoredSettings(root)]);
  const variables = [
    ...[...Object.entries(env), ...Object.entries(config.testEnv ?? {})].map(([name, value = '']) => ({ name, value })),
    ...assignmentsIn(`${config.testCommand ?? ''} ${command}`),
  ].sort((a, b) => (a.name < b.name ? -1 : 1));
  const secrets = [
    ...variables.flatMap((variable) => secretsOf(variable, root, !systemVariable.test(variable.name))),
    ...files.flatMap((file) => secretsOfFile(root, file).slice(0, most.secretsOfFile)),
  ];
  return maskOf(secrets);
}

/** Whether a git-ignored file holds credentials, or the address of a database, a service or a host. */
export function holdsCredentials(file: string, bytes: Buffer): boolean {
  const kind = kindOfFile(file);
  const isDataBySettingsName = kind === 'data' && isNamedAsSettings(path.posix.basename(file));
  if (kind === 'made' || (isNamedAsData(file) && kind !== 'env' && kind !== 'keys' && !isDataBySettingsName))
    return false;
  const text = textOf(file, bytes);
  if (kind === 'keys') return !text.includes('-----BEGIN CERTIFICATE') || text.includes('PRIVATE KEY');
  if (kind === 'env') return !settingsIn(file, text).every(isHarmless);
  if (text.includes('\0')) return false;
  if (privateKey.test(text) || hasKnownToken(text)) return true;
  const isGenerated =
    /generated|do not edit/i.test(text.slice(0, headerChars)) || text.includes('//# sourceMappingURL=');
  const isSettings = isNamedAsSettings(file);
  if (!isSettings && (kind === 'text' || (kind === 'code' && isGenerated)))
    return urlPasswords(text).some(({ password }) => !isWording(password));
  // In a program, `token = "name"` and a link in a message are more likely than a key or a service.
  const isProgram = kind === 'code' && !isSettings;
  return settingsIn(file, text).some((setting) => {
    const { name, value } = setting;
    if (credentialsInside(value).length > 0 && value.includes('://')) return true;
    if (namesCredential(name) && !/^(true|false|null|\$\{.*\})$/i.test(value)) return !isProgram || !isWording(value);
    return isAddress(setting) && (!isProgram || !/^https?:/.test(value) || isAddress({ name, value: 'host' }));
  });
}

/** A file of settings is never taken for binary: a NUL between its letters must not hide a secret. */
function textOf(file: string, bytes: Buffer): string {
  const text = decodeText(bytes.subarray(0, most.fileBytes));
  return ['env', 'data', 'code'].includes(kindOfFile(file)) ? text.replaceAll('\0', '') : text;
}

function assignmentsIn(command: string): Setting[] {
  return [...command.matchAll(/(?<![^\s;&(])([A-Za-z_]\w*)=(?:"([^"]*)"|'([^']*)'|([^\s;&]+))/g)].map(
    ([, name = '', ...values]) => ({ name, value: values.join('') }),
  );
}

function secretsOfFile(root: string, file: string): Secret[] {
  const bytes = readIfSmall(path.join(root, file));
  const text = bytes ? textOf(file, bytes) : '';
  if (!bytes || text.includes('\0')) return [];
  const kind = kindOfFile(file);
  const settings = settingsIn(file, text);
  if (kind === 'keys')
    return settings.flatMap(({ name, value }) =>
      secretsOf({ name: 'password', value }, root, false).map((secret) => ({ ...secret, name })),
    );
  const isSettings = kind === 'env' || isNamedAsSettings(file);
  if (!isSettings && !holdsCredentials(file, bytes)) return [];
  return settings.flatMap((setting) => secretsOf(setting, root, isSettings || isAddress(setting)));
}

/** Likeliest first: an ignored folder may hold thousands of data files. */
async function ignoredSettings(root: string): Promise<string[]> {
  const submodules = (await listSubmodules(root)).map(({ folder }) => folder);
  const names = (await listIgnored(root, submodules)).map((name) => ({ name, depth: 0 }));
  let folders = 0;
  for (const { name, depth } of names) {
    if (!name.endsWith('/') || madeFolder.test(name) || depth >= most.depth) continue;
    if (folders >= most.folders) break;
    folders++;
    names.push(...namesBelow(path.join(root, name)).map((inner) => ({ name: name + inner, depth: depth + 1 })));
  }
  const rankOf = (file: string): number => {
    const kind = kindOfFile(file);
    if (kind === 'env' || kind === 'keys') return 0;
    if (kind === 'made' || file.endsWith('/')) return Infinity;
    return isNamedAsSettings(file) ? 1 : { data: 2, code: 3, text: Infinity }[kind];
  };
  return [...new Set(names.map(({ name }) => name))]
    .map((file) => ({ file, rank: rankOf(file) }))
    .filter(({ rank }) => rank < Infinity)
    .sort((a, b) => a.rank - b.rank)
    .filter(({ rank }, index) => rank === 0 || index < most.files)
    .map(({ file }) => file);
}

/** What cannot be read here cannot be read, and so not printed, by the tests either. */
function namesBelow(folder: string): string[] {
  const children = childrenOf(folder);
  if (children.some(({ name }) => name === 'pyvenv.cfg')) return [];
  return children.slice(0, most.entriesOfFolder).map((child) => child.name + (child.isDirectory() ? '/' : ''));
}

function readIfSmall(file: string): Buffer | undefined {
  try {
    return readSmallFile(file, most.fileBytes, Error);
  } catch {
    return undefined;
  }
}
