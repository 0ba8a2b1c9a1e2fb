/** As long as a person will wait, and calls enough for it. A fixed seed makes a fix repeatable. */
export const defaults = { timeLimitMs: 300_000, maxCalls: 200, seed: 1 } as const;
