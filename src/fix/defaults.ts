export const defaults = { timeLimitMs: 300_000, maxCalls: 200, seed: 1 } as const;
