const benchmarks: Record<string, () => Promise<unknown>> = {
  slips: () => import('./slips/run.js'),
  days: () => import('./days/run.js'),
};

await (benchmarks[process.argv[2]]?.() ?? import('./fix-rate/run.js'));

export {};
