import { setImmediate } from 'node:timers/promises';

/** Short enough for a cancel to feel at once, and long enough for the pauses to cost nothing. */
const sliceMs = 20;
let pausedAt = 0;

/**
 * For loops that compute and never wait. It lets timers and messages through now and then, since a time limit or a
 * cancel arrives as one, and throws the signal's reason once there is one.
 */
export async function pause(signal: AbortSignal | undefined): Promise<void> {
  if (performance.now() - pausedAt > sliceMs) {
    await setImmediate();
    pausedAt = performance.now();
  }
  signal?.throwIfAborted();
}
