import type { TestResult } from '../runners/test-run.js';
import { errorText } from './diagnose/error.js';

/** Each makes a rejection dearer. With one alone, a test that is red for another cause would veto the right patch. */
const mostWitnesses = 3;
/** More from the same files cost next to nothing, and spare a fresh run of a patch that mends only some. */
const extras = { most: 5, longestMs: 20 };
/** Tests that take less than this are lost in a runner's start. */
const noticeableMs = 200;
/** In tests that take this long, a runner's start is lost. */
const slowMs = 2_000;

/** A few of the red tests that stand for them all: the quickest of each kind of failure, from as many files as can be. */
export function witnessesAmong(red: readonly TestResult[]): TestResult[] {
  const quickestFirst = red.filter(({ rerun, isUnfinished }) => rerun && !isUnfinished).sort(byDuration);
  const ofEachKind = firstOfEach(firstOfEach(quickestFirst, errorOf), functionOf);
  const witnesses = new Set([...firstOfEach(ofEachKind, ({ file }) => file), ...ofEachKind]);
  const chosen = [...witnesses].slice(0, mostWitnesses);
  const units = new Set(chosen.map(({ rerun }) => rerun?.unit));
  const others = firstOfEach(quickestFirst, functionOf).filter(
    (test) => !chosen.includes(test) && units.has(test.rerun?.unit) && (test.durationMs ?? Infinity) < extras.longestMs,
  );
  return [...chosen, ...others.slice(0, extras.most)];
}

/** Whether to spare their runner's start is worth a warm process, which first runs them twice. */
export function areQuick(witnesses: readonly TestResult[]): boolean {
  return witnesses.length > 0 && durationOf(witnesses) < slowMs;
}

/** Whether a fresh run of the witnesses is much cheaper than one of all. Another unit is more to load, or to compile. */
export function areWorthTryingFirst(witnesses: readonly TestResult[], red: readonly TestResult[]): boolean {
  const units = new Set(witnesses.map(({ rerun }) => rerun?.unit));
  const others = red.filter((test) => !witnesses.includes(test));
  return durationOf(others) > noticeableMs || others.some(({ rerun }) => !units.has(rerun?.unit));
}

function durationOf(tests: readonly TestResult[]): number {
  return tests.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
}

function byDuration(a: TestResult, b: TestResult): number {
  return (a.durationMs ?? 0) - (b.durationMs ?? 0);
}

function errorOf({ failure = '' }: TestResult): string {
  return errorText(failure);
}

/** The cases of one parametrised test share it. */
function functionOf({ file, line, id }: TestResult): string {
  return line ? `${file}:${line}` : id;
}

function firstOfEach(tests: readonly TestResult[], kindOf: (test: TestResult) => unknown): TestResult[] {
  const firsts = new Map<unknown, TestResult>();
  for (const test of tests) if (!firsts.has(kindOf(test))) firsts.set(kindOf(test), test);
  return [...firsts.values()];
}
