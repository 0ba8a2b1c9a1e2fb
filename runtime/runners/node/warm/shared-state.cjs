// What all the code in one process shares: globals, Node's own modules, variables, the working folder, open handles.
const { ChildProcess } = require('node:child_process');
const { builtinModules } = require('node:module');
const { Server } = require('node:net');
const { setTimeout: delay } = require('node:timers/promises');

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;

/** To load these warns, or changes how the process works. */
const notToLoad = /^(_|node:|(sys|punycode|wasi|domain|repl|trace_events|constants|cluster)$)/;
/** Reaches the methods of a class in a module, as in `fs.Stats.prototype.isFile`. */
const watchedDepth = 2;
/** A handle that is being closed needs a moment, and vitest leaves a timer of 100 ms. A new process costs more. */
const mostSettlingMs = 150;

// Node.js lists only what keeps the process alive. The others still hold their ports, and still fire.
const servers = callersOf(Server.prototype, 'listen');
const programs = callersOf(ChildProcess.prototype, 'spawn');
const idleTimers = callersOf(getPrototypeOf(setTimeout(() => {}).unref()), 'unref');

/** Remembers that state as it is now, and returns to it. */
module.exports = class SharedState {
  #properties = new Map();
  #handles = process.getActiveResourcesInfo().filter((kind) => /^(Pipe|TTY)Wrap$/.test(kind)).length;
  #cwd = process.cwd();
  #listeners = new Map(process.eventNames().map((name) => [name, process.rawListeners(name)]));

  constructor() {
    // Those so far are the runner's.
    programs.clear();
    idleTimers.clear();
    const modules = builtinModules.filter((name) => !notToLoad.test(name)).map((name) => require(name));
    for (const object of [...modules, require('node:fs').promises]) this.watch(object);
  }

  /** For tests that have no globals of their own. */
  watchGlobals() {
    // Node.js makes many of them when they are first used. Its web storage then warns.
    for (const name of ownKeys(globalThis)) if (!/Storage$/.test(String(name))) void globalThis[name];
    this.watch(globalThis);
  }

  watch(object, depth = watchedDepth) {
    if (Object(object) !== object || this.#properties.get(object)?.depth >= depth) return;
    const own = this.#properties.get(object)?.own ?? descriptorsOf(object);
    this.#properties.set(object, { own, depth });
    if (depth === 0) return;
    for (const [key, { value }] of own) if (!isPrivate(key) && isNamespace(value)) this.watch(value, depth - 1);
  }

  /** Gives the reason, if something is left that cannot be undone. */
  async restore() {
    let isRestored = true;
    for (const [object, { own }] of this.#properties) isRestored = putBack(object, own) && isRestored;
    process.chdir(this.#cwd);
    process.exitCode = undefined;
    for (const name of process.eventNames()) {
      const added = process.rawListeners(name).filter((listener) => !this.#listeners.get(name)?.includes(listener));
      for (const listener of added) process.removeListener(name, listener);
    }
    if (!isRestored) return 'a global cannot be restored';
    // A connection that the other side has closed must not be used again.
    await settle();
    const isBusy = () =>
      process.getActiveResourcesInfo().length > this.#handles ||
      [...servers].some(({ listening }) => listening) ||
      [...programs].some(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
    for (const start = Date.now(); isBusy(); await settle()) {
      if (Date.now() - start > mostSettlingMs) return 'a timer or a handle is left';
    }
    idleTimers.forEach(clearTimeout);
    idleTimers.clear();
    return undefined;
  }
};

/** Gathers the objects on which a method is called. */
function callersOf(prototype, name) {
  const callers = new Set();
  prototype[name] = new Proxy(prototype[name], {
    apply: (method, caller, args) => (callers.add(caller), method.apply(caller, args)),
  });
  return callers;
}

/** A timer counts as active during its own callback. */
function settle() {
  return delay(1).then(() => new Promise((resolve) => setImmediate(resolve)));
}

function descriptorsOf(object) {
  return new Map(ownKeys(object).map((key) => [key, getOwnPropertyDescriptor(object, key)]));
}

/** Node's own bookkeeping, which must go on as it is. */
function isPrivate(key) {
  return typeof key === 'symbol' || key.startsWith('_') || key === 'moduleLoadList';
}

/** Instances, such as streams, change as they work. */
function isNamespace(value) {
  if (Object(value) !== value) return false;
  const isPlain = [null, Object.prototype, Array.prototype].includes(getPrototypeOf(value));
  return isPlain || typeof value === 'function' || Object.hasOwn(value, 'constructor') || value === process.env;
}

function putBack(object, own) {
  let isDone = true;
  for (const key of ownKeys(object)) if (!own.has(key)) isDone = deleteProperty(object, key) && isDone;
  for (const [key, before] of own) {
    const now = getOwnPropertyDescriptor(object, key);
    const isSame = now && Object.is(now.value, before.value) && now.get === before.get && now.set === before.set;
    if (!isSame && key !== '_eventsCount') isDone = defineProperty(object, key, before) && isDone;
  }
  return isDone;
}
