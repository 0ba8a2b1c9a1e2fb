// Judges what a Node.js process is about to do. Each check gives the error to refuse with, or nothing.
// closed_loop_guard.py does the same for Python, and src/sandbox/confine/runtime-guard.ts describes the rules.
const { appendFileSync, existsSync, readFileSync, readlinkSync, realpathSync } = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

const rulesFile = process.env.CLOSED_LOOP_RULES;
const rules = rulesFile && existsSync(rulesFile) ? JSON.parse(readFileSync(rulesFile, 'utf8')) : undefined;
const logged = new Set();
const devices = /^(\/dev\/(null|zero|full|tty|std\w+|ptmx|(fd|pts)\/\d+)|\/proc\/\w+\/fd\/.*|(\\\\\.\\)?nul)$/i;
const loopback = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:127\.[\d.]+|)$/i;

/**
 * `follows` is false for a call that works on a link itself, as a removal does. Where what the call `needs` is missing,
 * the `file` or its `folder`, the system's own answer is the truer one.
 */
function checkWrite(given, follows, needs) {
  if (typeof given !== 'string' && !Buffer.isBuffer(given) && typeof given?.href !== 'string') return undefined;
  const name = given.href ? fileURLToPath(given.href) : String(given);
  if (devices.test(name)) return undefined;
  const isLinkItself = !follows && !/[\\/]\.{0,2}$|^\.\.?$/.test(name);
  const file = isLinkItself ? path.join(realPath(path.dirname(name)), path.basename(name)) : realPath(name);
  const isMoot =
    needs === 'file' ? !existsSync(file) && !linkAt(file) : needs === 'folder' && !existsSync(path.dirname(file));
  return isWritable(file) || isMoot ? undefined : refuse('write', file, 'EROFS', 'read-only file system');
}

function checkAddress(host, port) {
  if (rules.hasNetwork) return undefined;
  const isLocal = loopback.test(host ?? '') || host === os.hostname();
  if (!isLocal) return refuse('network', `${host}:${port}`, 'ENETUNREACH', 'network is unreachable');
  return rules.closed.includes(String(port))
    ? refuse('service', port, 'ECONNREFUSED', 'connection refused')
    : undefined;
}

function checkSocket(name) {
  const isPipe = /^(\0|\\\\[.?]\\pipe\\)/.test(name);
  const file = isPipe ? name : realPath(name);
  const isOpen = isPipe ? !rules.closed.includes(name) : isWritable(file) || rules.services.includes(file);
  if (!isPipe && !existsSync(file)) return void log('service', file); // The wall may be hiding it.
  if (rules.hasNetwork || isOpen) return undefined;
  return refuse('service', file, 'ECONNREFUSED', 'connection refused');
}

/** For what no guard can follow. Paths in the sandbox differ from run to run, so they all count as one. */
function checkEscape(words) {
  const inSandbox = (word) => (isWritable(realPath(word)) ? '<sandbox>' : word);
  const target = words
    .join(' ')
    .replace(/(?<![\w.:/\\-])(?:[A-Za-z]:)?[\\/][^\s'";]*/g, inSandbox)
    .replace(/\s+/g, ' ');
  if (!rules.escapes) return void log('learned', target);
  return rules.escapes.includes(target) ? undefined : refuse('escape', target, 'EPERM', 'operation not permitted');
}

function isWritable(file) {
  const holds = (folder) => !/^\.\.($|[\\/])|^[A-Za-z]:/.test(path.relative(folder, file));
  return rules.access.findLast((one) => holds(one.path))?.isWritable ?? false;
}

/** As much of the path as exists is resolved by the system, so that `link/..` means what it will mean to the call. */
function realPath(name) {
  try {
    return realpathSync.native(name);
  } catch (error) {
    const parent = path.dirname(name);
    if (parent === name) return path.resolve(name);
    const file = path.join(realPath(parent), path.basename(name));
    const destination = error.code === 'ENOENT' && linkAt(file);
    return destination ? realPath(path.resolve(path.dirname(file), destination)) : file;
  }
}

function linkAt(file) {
  try {
    return readlinkSync(file);
  } catch {
    return undefined;
  }
}

function refuse(kind, target, code, cause) {
  log(kind, target);
  return Object.assign(new Error(`${code}: ${cause} (refused by Closed Loop), '${target}'`), { code });
}

function log(kind, target) {
  const line = `${kind} ${String(target).replaceAll('\n', ' ')}\n`;
  if (logged.has(line)) return;
  logged.add(line);
  appendFileSync(rules.log, line);
}

module.exports = { rules, rulesFile, checkWrite, checkAddress, checkSocket, checkEscape };
