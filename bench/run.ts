await (process.argv[2] === 'slips' ? import('./slips/run.js') : import('./fix-rate/run.js'));

export {};
