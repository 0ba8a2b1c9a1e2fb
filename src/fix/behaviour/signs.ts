import {
  gives,
  isAsCommitted,
  isChanged,
  isSame,
  leastCalls,
  quoted,
  tellCall,
  tellChange,
  tellOutcome,
  type Call,
  type Sign,
  type Study,
} from './calls.js';
import { fixedCondition, ignoredArgument, lostWay } from './dead-code.js';
import type { CallOutcome } from './observations.js';

/** A result is no rarity where this share of the calls gives it. */
const commonShare = 1 / 4;

/** The first sign that the calls of one function give, if any. */
export function signIn(calls: readonly Call[], addsCase: boolean): Sign | undefined {
  const tested = calls.filter(({ origin }) => origin === 'test');
  const unseen = calls.filter(({ origin }) => origin !== 'test').sort((a, b) => a.call.length - b.call.length);
  const study = { all: [...unseen, ...tested], tested, unseen, addsCase };
  const readers = [
    brokenExample,
    brokenCall,
    newBehaviour,
    changedType,
    onlyTheTest,
    oneResult,
    fixedCondition,
    lostWay,
    ignoredArgument,
  ];
  return readers.map((read) => read(study)).find(Boolean);
}

function brokenExample({ all, unseen }: Study): Sign | undefined {
  // The example of a function that returns nothing shows what it prints, or what it leaves.
  const results = all.flatMap(({ before, after }) => [before, after]).filter(({ kind }) => kind === 'returned');
  if (results.every(({ type }) => type === 'NoneType' || type === 'undefined')) return undefined;
  const call = unseen.find(({ expected, after }) => expected !== undefined && !gives(after, expected));
  if (!call) return undefined;
  const message = `Its documentation says that ${tellCall(call.call)} gives ${quoted(call.expected ?? '')}. With the patch it ${tellOutcome(call.after, 'present')}.`;
  return { kind: 'breaks-an-example', message, call };
}

function brokenCall({ tested, unseen }: Study): Sign | undefined {
  const isAskedFor = ({ kind, type }: CallOutcome): boolean =>
    tested.some(({ after }) => after.kind === kind && after.type === type);
  const call = unseen.find(
    (one) =>
      one.before.kind === 'returned' &&
      one.after.kind !== 'returned' &&
      !one.after.isMeant &&
      !isAskedFor(one.after) &&
      !isAsCommitted(one),
  );
  return call && { kind: 'breaks-a-call', message: `It may break a call that worked: ${tellChange(call)}.`, call };
}

/** Only where the committed code gives all that the tests ask for. Otherwise the work adds something, and so may its mend. */
function newBehaviour({ tested, unseen }: Study): Sign | undefined {
  if (!tested.every(isAsCommitted)) return undefined;
  const call = unseen.find((one) => one.committed && isSame(one.committed, one.before) && isChanged(one));
  if (!call) return undefined;
  const message = `It changes a result that your change had left alone: ${tellChange(call)}.`;
  return { kind: 'new-behaviour', message, call };
}

function changedType({ tested, unseen }: Study): Sign | undefined {
  const types = new Set(tested.map(({ after }) => after.type));
  const call = unseen.find(
    (one) =>
      [one.before, one.after].every(({ kind }) => kind === 'returned') &&
      types.has(one.before.type) &&
      !types.has(one.after.type) &&
      !isAsCommitted(one),
  );
  return call && { kind: 'changes-type', message: `A result changes its type: ${tellChange(call)}.`, call };
}

function onlyTheTest({ tested, unseen, addsCase }: Study): Sign | undefined {
  const mended = tested.filter(isChanged);
  const near = unseen.filter(({ seed }) => mended.some(({ call }) => call === seed));
  // For an empty input, or one that raised, a case of its own is the usual mend.
  const call = mended.find(({ before, call }) => before.kind === 'returned' && !/\((0|1|''|\[\]|\{\})\)$/.test(call));
  if (!call || !addsCase || near.length < leastCalls || unseen.some(isChanged) || near.every(isAsCommitted))
    return undefined;
  const message = `It changes the result of the test's ${tellCall(call.call)}, and of none of the ${near.length} calls near it. It may only fit the test.`;
  return { kind: 'only-the-test', message, call };
}

function oneResult({ all }: Study): Sign | undefined {
  const call = all.find(isChanged);
  if (!call || all.length < leastCalls || call.after.kind !== 'returned' || all.every(isAsCommitted)) return undefined;
  const others = all.filter(({ before }) => before.kind === 'returned' && !isSame(before, call.after));
  const hasVaried = others.length >= commonShare * all.length && all.some(({ before }) => !isSame(before, call.before));
  if (!hasVaried || !all.every(({ after }) => isSame(after, call.after))) return undefined;
  const message = `With it, all ${all.length} calls that were tried give the same result: ${tellChange(call)}.`;
  return { kind: 'one-result', message, call };
}
