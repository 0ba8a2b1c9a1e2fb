/* global closedLoopCompareSettings */
/* eslint-disable @typescript-eslint/no-require-imports, @typescript-eslint/no-unused-vars */
// Is appended to a watched source file, in any dialect of JavaScript, so it holds only functions, which are hoisted.
// It calls each version of a function on inputs near the tests' own. compare.py is its twin.

function closedLoopWatch(watched, name, versions, receiver, args) {
  // Watched files share it, since one version of a patch spans them all.
  const key = Symbol.for('closed-loop.compare');
  const shared = globalThis[key] || (globalThis[key] = { spentMs: 0, studies: {} });
  if (shared.version !== undefined) return (versions[shared.version] || versions[0]).apply(receiver, args);
  const study = shared.studies[watched] || (shared.studies[watched] = { seen: new Set(), met: 0, varied: [0, 0] });
  if (study.isRunning) return versions[0].apply(receiver, args);
  study.isRunning = true;
  try {
    closedLoopMeet({ watched, name, versions, shared, study }, [receiver].concat(args));
    return versions[0].apply(receiver, args);
  } finally {
    study.isRunning = false;
  }
}

function closedLoopSaw(condition, value) {
  const { ways } = globalThis[Symbol.for('closed-loop.compare')];
  if (ways && typeof value === 'boolean') ways[+value].add(condition);
  return value;
}

/** A call is its receiver, followed by its arguments. */
function closedLoopMeet({ watched, name, versions, shared, study }, given) {
  const { limits, log, takesObjects, examples, bounds, versions: versionCount } = closedLoopCompareSettings();
  if (++study.met > limits.seeds || shared.spentMs > limits.ms) return;
  // The file may have given any other name a meaning of its own.
  const { process, JSON, Object, Array, Math, Error, Set } = globalThis;
  const builtin = (module) => (process.getBuiltinModule ? process.getBuiltinModule(module) : require(module));
  const { copy, show, neighbours } = closedLoopValues(limits, takesObjects, builtin('util'));
  // Time on the processor, so that neither a busy machine nor a fake timer makes a call look endless.
  const nowMs = () => Object.values(process.cpuUsage()).reduce((sum, micros) => sum + micros / 1000, 0);
  const deadline = nowMs() - shared.spentMs + limits.ms;
  const endless = { afterMs: 150, timesSeed: 100 };
  const vm = builtin('vm');
  const timed = shared.timed || (shared.timed = { script: new vm.Script('run()'), context: vm.createContext({}) });
  const digest = (text) => builtin('crypto').createHash('sha256').update(text).digest('hex');
  const bounded = (text) =>
    text.length > limits.characters ? `${text.slice(0, limits.characters)}…${digest(text)}` : text;
  const textOf = (call) => `${call[0] ? `${show(call[0])}.` : ''}${name}(${call.slice(1).map(show).join(', ')})`;
  let seedMs = 0;
  /** By version, the conditions that were false in its last call, and those that were true. */
  const ways = [];

  const outcome = (number, original) => {
    const call = copy(original);
    const before = call.map(show);
    const startMs = nowMs();
    let value;
    timed.context.run = () => (value = (versions[number] || versions[0]).apply(call[0], call.slice(1)));
    shared.version = number;
    shared.ways = ways[number] = [new Set(), new Set()];
    try {
      timed.script.runInContext(timed.context, { timeout: endless.afterMs, displayErrors: false });
    } catch (error) {
      if (error && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') {
        const isEndless = nowMs() - startMs > Math.max(endless.afterMs / 10, endless.timesSeed * seedMs);
        return { kind: isEndless ? 'hung' : 'unknown', type: '', text: '' };
      }
      const isOfEngine =
        /^(Type|Range|Reference)Error$/.test(error && error.name) &&
        /^(Cannot |Invalid (array|string|count)|Maximum call|Reduce of)|is not (a function|iterable|defined)/.test(
          error.message,
        );
      return { kind: 'raised', type: (error && error.name) || typeof error, text: '', isMeant: !isOfEngine };
    } finally {
      shared.version = 0;
      shared.ways = undefined;
    }
    if (builtin('util').types.isPromise(value)) {
      value.catch(() => undefined);
      throw new Error('Its result is not known yet.');
    }
    const left = call.map(show).filter((text, index) => text !== before[index]);
    const isNothing = value === null || (typeof value === 'number' && value !== value);
    const type = isNothing ? `${value}` : Array.isArray(value) ? 'array' : typeof value;
    return { kind: 'returned', type, text: bounded(show(value)), left: bounded(left.join(', ')) };
  };

  /** Writes a line, and says whether the versions differ. */
  const compare = (call, seed, origin, facts) => {
    const text = textOf(call);
    if (study.seen.has(origin + text)) return undefined;
    study.seen.add(origin + text);
    const runAll = () => Array.from({ length: versionCount }, (_, number) => outcome(number, call));
    const outcomes = runAll();
    if (outcomes.some(({ kind }) => kind === 'unknown')) return undefined;
    const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
    const differs = outcomes.some((one) => !same(one, outcomes[0]));
    const repeats = !differs ? 0 : outcomes.some(({ kind }) => kind === 'hung') ? 1 : limits.repeats;
    const isSteady = Array.from({ length: repeats }).every(() => same(runAll(), outcomes));
    outcomes.forEach((one, number) => {
      one.ways = ways[number].flatMap((conditions, way) => Array.from(conditions, (code) => [code, way > 0]));
    });
    const line = JSON.stringify(Object.assign({ watched, call: text, seed, origin, outcomes, isSteady }, facts));
    builtin('fs').appendFileSync(log, `${line}\n`);
    return differs;
  };

  /** An example holds only literals, though not always well-formed ones. */
  const documented = ({ args, result }) => {
    // Python's way to write a pair would be read as its last item.
    if (result.includes('(') && !/['"]/.test(result[0])) return [];
    try {
      return [new globalThis.Function(`'use strict'; return [[undefined, ${args}], (${result})];`)()];
    } catch {
      return [];
    }
  };

  // Copying and showing a value can call a watched function too.
  shared.version = 0;
  try {
    const call = copy(given);
    const seed = textOf(call);
    if (seed.length > limits.characters || outcome(0, call).kind === 'hung') return;
    // The first call has compiled it, so the second shows what it costs.
    const startMs = nowMs();
    outcome(0, call);
    seedMs = Math.max(0, nowMs() - startMs - 1);
    const differs = compare(call, seed, 'test');
    for (const [call, result] of study.met === 1 && !given[0] ? examples[watched].flatMap(documented) : [])
      compare(call, textOf(call), 'example', { expected: show(result) });
    if (differs === undefined || study.varied[+differs]++ >= limits.varied) return;
    // Half of the time is kept for the calls that the patch is about, which may come last.
    const end = differs ? deadline : deadline - limits.ms / 2;
    for (const near of neighbours(call.slice(1), bounds[watched])) {
      const varied = near.findIndex((value, index) => !Object.is(value, call[index + 1]));
      if (nowMs() < end) compare([call[0]].concat(near), seed, 'near', { varied });
    }
  } catch {
    // A call that cannot be copied or shown says nothing.
  } finally {
    shared.version = undefined;
    shared.spentMs = nowMs() - deadline + limits.ms;
  }
}

function closedLoopValues(limits, takesObjects, util) {
  const { Object, Array, Math, Number, Map, Set, Date, Error } = globalThis;
  const tagOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
  // Under jest, a test and Node.js each have their own Object.
  const isRecord = (value) => tagOf(value) === 'Object' && !Object.getPrototypeOf(Object.getPrototypeOf(value) || value);

  const copy = (value, copies = new Map()) => {
    if (Object(value) !== value) return value;
    if (!takesObjects && !Array.isArray(value) && !isRecord(value)) throw new Error('It is no plain data.');
    if (copies.has(value)) return copies.get(value);
    const inner = (item) => copy(item, copies);
    const tag = tagOf(value);
    if (typeof value === 'function' || tag === 'RegExp') return value;
    if (tag === 'Date') return new Date(value.getTime());
    if (tag === 'Map') return new Map(Array.from(value, inner));
    if (tag === 'Set') return new Set(Array.from(value, inner));
    if (ArrayBuffer.isView(value)) return Uint8Array.prototype.slice.call(value);
    if ((tag !== 'Object' && tag !== 'Array') || copies.size > limits.items) throw new Error('It cannot be copied.');
    const made = tag === 'Array' ? [] : Object.create(Object.getPrototypeOf(value));
    copies.set(value, made);
    for (const key of Reflect.ownKeys(value)) {
      const field = Object.getOwnPropertyDescriptor(value, key);
      Object.defineProperty(made, key, 'value' in field ? Object.assign(field, { value: inner(field.value) }) : field);
    }
    return made;
  };

  const format = { depth: limits.depth * 2, breakLength: Infinity, compact: true, maxArrayLength: limits.items, sorted: true };
  const show = (value) =>
    typeof value === 'number'
      ? `${Number(value.toPrecision(Number.isInteger(value) ? 17 : 12))}`
      : util.inspect(value, format).replace(/\n\s+at .*/g, '');

  const inTurns = (lists) => {
    const turns = Array.from({ length: limits.neighbours }, (_, turn) => lists.map((all) => all.slice(turn, turn + 1)));
    return turns.flat(2).slice(0, limits.neighbours);
  };
  const replaced = (values, at, other) => values.map((one, index) => (index === at ? other : one));
  const withOneVaried = (values, depth) =>
    inTurns(
      values
        .slice(0, limits.neighbours)
        .map((value, at) => near(value, depth).map((other) => replaced(values, at, other))),
    );
  const reshaped = (items) => {
    const half = items.length >> 1;
    const shorter = [items.slice(1), items.slice(0, -1), [], items.slice(0, 1)];
    const turned = items.slice(half).concat(items.slice(0, half));
    return shorter.concat([items.slice().reverse(), items.concat(items.slice(-1)), turned, items.concat(items)]);
  };
  const near = (value, depth) => {
    if (typeof value === 'boolean') return [!value];
    if (Number.isInteger(value))
      return [value + 1, value - 1, value + 2, Math.floor(value / 2), value + 3, value - 2, value + 7, 1, 0];
    if (typeof value === 'number') return [value + 1, value / 2, value + 0.25, value * 2, value - 0.5, 0];
    if (typeof value === 'string')
      return reshaped(Array.from(value))
        .map((letters) => letters.join(''))
        .concat(value.toUpperCase());
    if (depth >= limits.depth) return [];
    // A list within a list is mostly a record, whose length is fixed.
    if (Array.isArray(value)) return inTurns([depth === 0 ? reshaped(value) : [], withOneVaried(value, depth + 1)]);
    if (!isRecord(value)) return [];
    const keys = Object.keys(value);
    const recordOf = (values) => Object.fromEntries(keys.map((key, index) => [key, values[index]]));
    return withOneVaried(Object.values(value), depth + 1).map(recordOf);
  };

  const ofSize = (value, size) => {
    if (typeof value === 'number') return [size];
    if (!(typeof value === 'string' || Array.isArray(value)) || value.length === 0 || size > limits.items) return [];
    const items = Array.from({ length: size }, (_, index) => value[index % value.length]);
    return [Array.isArray(value) ? items : items.join('')];
  };
  // Two conditions such as `n > 100` and `n >= 100` part only there, however far that is from a test's input.
  const atBound = (args, bound) => args.flatMap((value, at) => ofSize(value, bound).map((other) => replaced(args, at, other)));
  const neighbours = (args, bounds) => inTurns([withOneVaried(args, 0), bounds.flatMap((bound) => atBound(args, bound))]);

  return { copy: (call) => copy(call), show, neighbours };
}
