import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';

/** Short enough for a cancel to feel at once, and long enough for the pauses to cost nothing. */
const sliceMs = 20;
const stopSignal = new AsyncLocalStorage<AbortSignal>();
let pausedAt = 0;

/** Runs work that computes, so that each `pause` within it throws the signal's reason once there is one. */
export function stoppable<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return stopSignal.run(signal, work);
}

/**
 * For code that computes and never waits; every parse starts with one. It lets timers and messages through now and
 * then, since a time limit or a cancel arrives as one.
 */
export async function pause(): Promise<void> {
  if (performance.now() - pausedAt > sliceMs) {
    await setImmediate();
    pausedAt = performance.now();
  }
  stopSignal.getStore()?.throwIfAborted();
}
