// A coverage provider for vitest that needs no install. It writes what NODE_V8_COVERAGE would, with each script's text.
// In browser mode a page loads this file too, so Node's modules are imported only where they are used.

// vitest evaluates this module anew for each call.
const key = Symbol.for('closed-loop.session');
const holder = globalThis.__vitest_browser_runner__ ?? process;
const isNotOwn = /^(node:|$)|node_modules|\/(__vitest|@vite\/|@id\/)/;

export default {
  async startCoverage() {
    if (holder[key]) return;
    holder[key] = holder.cdp ?? (await ownSession());
    await ask('Profiler.enable');
    await ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  },

  async takeCoverage() {
    const scripts = (await ask('Profiler.takePreciseCoverage'))?.result ?? [];
    const result = [];
    await ask('Debugger.enable');
    for (const script of scripts.filter(({ url }) => !isNotOwn.test(url))) {
      const source = (await ask('Debugger.getScriptSource', { scriptId: script.scriptId }))?.scriptSource;
      result.push({ ...script, source });
    }
    await ask('Debugger.disable');
    return result;
  },

  async getProvider() {
    const fs = await import('node:fs');
    const path = await import('node:path');
    const folder = process.env.CLOSED_LOOP_COVERAGE;
    const nothing = () => {};
    let vitest;
    let options;

    /** A page has each file from vite's server: by its path from the project's root, or by its whole path. */
    const fileOf = (url, projectName) => {
      if (!/^https?:/.test(url)) return url;
      const { config } =
        vitest.projects.find((project) => project.getName?.() === projectName || project.name === projectName) ??
        vitest;
      const served = decodeURIComponent(new URL(url).pathname);
      const whole = served.replace(/^\/@fs/, '').replace(/^\/(?=\w:)/, '');
      return [path.join(config.root, served), whole].find((file) => fs.existsSync(file)) ?? url;
    };

    return {
      name: 'closed-loop',
      initialize(given) {
        vitest = given;
        options = { ...vitest.config.coverage, reporter: [] };
      },
      resolveOptions: () => options,
      onAfterSuiteRun({ coverage, projectName }) {
        const result = (coverage ?? []).map((script) => ({ ...script, url: fileOf(script.url, projectName) }));
        fs.mkdirSync(folder, { recursive: true });
        fs.writeFileSync(
          path.join(folder, `${process.pid}-${process.hrtime.bigint()}.json`),
          JSON.stringify({ result }),
        );
      },
      clean: nothing,
      generateCoverage: nothing,
      reportCoverage: nothing,
    };
  },
};

async function ownSession() {
  const { Session } = await import('node:inspector');
  const session = new Session();
  session.connect();
  const send = (method, parameters) =>
    new Promise((resolve) => session.post(method, parameters, (_error, result) => resolve(result)));
  return { send };
}

/** Nothing from a browser that does not speak Chromium's protocol. Its tests still run. */
function ask(method, parameters) {
  return holder[key]?.send(method, parameters).catch(() => undefined);
}
