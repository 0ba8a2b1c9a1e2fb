// A coverage provider for vitest that needs no install. It writes what NODE_V8_COVERAGE would, with each script's text.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import path from 'node:path';

const folder = process.env.CLOSED_LOOP_COVERAGE;
// vitest evaluates this module anew for each call.
const key = Symbol.for('closed-loop.session');

export default {
  startCoverage() {
    if (process[key]) return;
    process[key] = new Session();
    process[key].connect();
    ask('Profiler.enable');
    ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  },

  takeCoverage() {
    const scripts = ask('Profiler.takePreciseCoverage')?.result ?? [];
    const own = scripts.filter(({ url }) => url && !url.startsWith('node:') && !url.includes('node_modules'));
    ask('Debugger.enable');
    const result = own.map((script) => ({
      ...script,
      source: ask('Debugger.getScriptSource', { scriptId: script.scriptId })?.scriptSource,
    }));
    ask('Debugger.disable');
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(folder, `${randomUUID()}.json`), JSON.stringify({ result }));
  },

  getProvider() {
    let options;
    const nothing = () => {};
    return {
      name: 'closed-loop',
      initialize: (vitest) => void (options = { ...vitest.config.coverage, reporter: [] }),
      resolveOptions: () => options,
      clean: nothing,
      onAfterSuiteRun: nothing,
      generateCoverage: nothing,
      reportCoverage: nothing,
    };
  },
};

/** A session on one's own thread answers at once. */
function ask(method, parameters) {
  let answer;
  process[key]?.post(method, parameters, (_error, result) => (answer = result));
  return answer;
}
