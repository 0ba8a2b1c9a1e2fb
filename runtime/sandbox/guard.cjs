// Puts the checks of guard-rules.cjs before each way in which Node.js writes, removes, connects or starts a program.
const childProcess = require('node:child_process');
const dgram = require('node:dgram');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');
const path = require('node:path');
const { rules, rulesFile, checkWrite, checkAddress, checkSocket, checkEscape } = require('./guard-rules.cjs');

const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;
const isForWriting = (flags) =>
  typeof flags === 'number' ? flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) : /^[rs]*[wa+]/.test(flags ?? '');
const through = (file) => checkWrite(file, true, 'folder');
const itself = (file) => checkWrite(file, false, 'folder');

const fileChecks = {
  'writeFile appendFile truncate chmod chown utimes': through,
  'rm rmdir unlink': (file) => checkWrite(file, false, 'file'),
  'lchmod lchown lutimes mkdtemp': itself,
  'copyFile cp': (_, target) => checkWrite(target, true),
  mkdir: (folder) => (fs.existsSync(folder) ? undefined : checkWrite(folder, true)),
  open: (file, flags) => (isForWriting(flags) ? through(file) : undefined),
  readFile: (file, options) => (isForWriting(options?.flag) ? through(file) : undefined),
  rename: (source, target) => itself(source) ?? itself(target),
  // A write to a hard link is a write to its source.
  link: (source, target) => through(source) ?? itself(target),
  symlink: (_, link) => itself(link),
};
/** Addons that open files and connections of their own. */
const clientAddons =
  /sqlite|leveldown|classic-level|lmdb|duckdb|libpq|pg-native|oracledb|odbc|kafka|zeromq|curl|prisma|pty/i;

if (rules) {
  guardFiles();
  guardSqlite();
  guardConnections();
  guardPrograms();
  syncBuiltinESMExports();
}

/** A proxy keeps the function's name and properties, which `util.promisify` reads. */
function wrap(owner, name, apply) {
  if (owner[name]) owner[name] = new Proxy(owner[name], { apply });
}

function guard(owner, name, check, refuse) {
  wrap(owner, name, (call, self, args) => {
    const error = check.apply(self, args);
    return error ? refuse(error, args, self) : Reflect.apply(call, self, args);
  });
}

function raise(error) {
  throw error;
}

function callBack(error, args) {
  return typeof args.at(-1) === 'function' ? process.nextTick(args.at(-1), error) : raise(error);
}

function guardFiles() {
  for (const [names, check] of Object.entries(fileChecks)) {
    for (const name of names.split(' ')) {
      guard(fs, `${name}Sync`, check, raise);
      guard(fs, name, check, callBack);
      guard(fs.promises, name, check, (error) => Promise.reject(error));
    }
  }
}

/** Node's own SQLite opens its files without `fs`. */
function guardSqlite() {
  // Loading it warns that it is experimental, in a program that may never use it.
  const { emitWarning } = process;
  process.emitWarning = () => undefined;
  const sqlite = process.getBuiltinModule?.('node:sqlite');
  process.emitWarning = emitWarning;
  if (!sqlite) return;
  const construct = (Database, args, newTarget) => {
    const [file, options] = args;
    const error = file === '' || file === ':memory:' || options?.readOnly ? undefined : through(file);
    return error ? raise(error) : Reflect.construct(Database, args, newTarget);
  };
  sqlite.DatabaseSync = new Proxy(sqlite.DatabaseSync, { construct });
  guard(
    sqlite,
    'backup',
    (_, file) => through(file),
    (error) => Promise.reject(error),
  );
}

function guardConnections() {
  const checkConnect = (first, second) => {
    const given = Array.isArray(first) ? first[0] : first;
    const isPath = typeof given === 'string' && Number.isNaN(Number(given));
    const options = typeof given === 'object' ? given : isPath ? { path: given } : { port: given, host: second };
    if (options.path) return checkSocket(options.path);
    return checkAddress(typeof options.host === 'string' ? options.host : '', options.port);
  };
  guard(net.Socket.prototype, 'connect', checkConnect, (error, _, socket) => {
    socket.connecting = true;
    setImmediate(() => socket.destroy(error));
    return socket;
  });
  const checkListen = (given) => (/^[^\0\\]*\//.test(given?.path ?? given) ? itself(given.path ?? given) : undefined);
  guard(net.Server.prototype, 'listen', checkListen, raise);

  // The port is the last number, with or without an offset and a length before it. A connected socket gives none.
  const checkDatagram = (...args) => {
    const at = args.findLastIndex((arg) => typeof arg === 'number');
    return at < 0 ? undefined : checkAddress(typeof args[at + 1] === 'string' ? args[at + 1] : '', args[at]);
  };
  for (const name of ['send', 'connect']) guard(dgram.Socket.prototype, name, checkDatagram, callBack);
}

function guardPrograms() {
  const children = new Set([process.pid]);
  wrap(childProcess.ChildProcess.prototype, 'spawn', (spawn, child, [options]) => {
    const pairs = options.envPairs.map((pair) => [pair.split('=', 1)[0], pair.slice(pair.indexOf('=') + 1)]);
    const env = admit([options.file, ...options.args.slice(1)], { cwd: options.cwd, env: Object.fromEntries(pairs) });
    const result = spawn.call(child, { ...options, envPairs: Object.entries(env).map((pair) => pair.join('=')) });
    children.add(child.pid);
    return result;
  });
  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    wrap(childProcess, name, (run, self, [program, ...rest]) => {
      const args = rest.find(Array.isArray) ?? [];
      const options = rest.find((one) => one && !Array.isArray(one)) ?? {};
      const shell = name === 'execSync' || options.shell ? ['sh', '-c'] : [];
      const admitted = { ...options, env: admit([...shell, program, ...args], options) };
      return name === 'execSync' ? run.call(self, program, admitted) : run.call(self, program, args, admitted);
    });
  }
  const checkKill = (pid, signal) =>
    signal === 0 || children.has(Math.abs(pid)) ? undefined : checkEscape(['kill', pid > 0 ? 'a process' : 'a group']);
  guard(process, 'kill', checkKill, raise);
  const checkAddon = (_, file) => (clientAddons.test(file) ? checkEscape(['client', path.basename(file)]) : undefined);
  guard(process, 'dlopen', checkAddon, raise);
}

/** Gives the environment in which a Node.js child has this guard too. Throws for a program that may not start. */
function admit(words, { cwd, env }) {
  const given = env ?? process.env;
  if (!/^node(js)?(\.exe)?$/i.test(path.basename(words[0]))) {
    const paths = Object.entries(given).filter(([name, value]) => value !== process.env[name] && /^\//.test(value));
    const error = checkEscape([...paths.map(([name, value]) => `${name}= ${value}`), ...words, 'in', resolved(cwd)]);
    if (error) throw error;
  }
  const preload = `--require ${JSON.stringify(__filename)}`;
  const options = given.NODE_OPTIONS ?? '';
  const NODE_OPTIONS = options.includes(preload) ? options : `${preload} ${options}`.trim();
  return { ...given, CLOSED_LOOP_RULES: rulesFile, NODE_OPTIONS };
}

function resolved(folder) {
  return path.resolve(folder?.pathname ?? folder ?? '.');
}
