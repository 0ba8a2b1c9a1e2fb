// vitest runs tests in a worker, so its own process stays clean. It only has to forget the changed files.
const { syncBuiltinESMExports } = require('node:module');
const os = require('node:os');
const path = require('node:path');
const { folder, scriptsInProcess, takeTurns } = require('./turns.cjs');
const { hasStrays, keepWorkers } = require('./vitest-workers.cjs');

const knownVersions = /^[34]\./;

/** vitest loads this as a reporter, after the ordinary one. */
class Rerunner {
  onInit(vitest) {
    if (!knownVersions.test(vitest.version)) return;
    this.vitest = vitest;
    // Else version 3 takes turns among many workers.
    vitest.config.fileParallelism = false;
    const { close } = vitest;
    vitest.close = async () => {
      vitest.close = close;
      if (this.projects) await this.keepWarm();
      return vitest.close();
    };
  }

  onTestRunStart(specifications) {
    if (!this.vitest || this.projects) return;
    const projects = [...new Set(specifications.map(({ project }) => project))];
    // What a global set-up makes does not last from one candidate to the next.
    if ([this.vitest, ...projects].some(({ config }) => config.globalSetup?.length)) return;
    if (!specifications.every(({ pool }) => /^(forks|threads)$/.test(pool))) return;
    Object.assign(this, { specifications, projects });
    keepWorkers(projects);
  }

  async keepWarm() {
    const { vitest, projects, specifications } = this;
    const settings = [vitest, ...projects].flatMap(({ vite }) => vite.config.configFileDependencies);
    const held = new Set([...scriptsInProcess(), ...settings.map((file) => path.resolve(file))]);
    const loaded = { has: (file) => projects.some(({ vite }) => isCompiled(vite, file)), clear() {} };

    async function run(stale) {
      for (const file of stale) vitest.invalidateFile(slashed(file));
      vitest.reporters.find(({ restart }) => restart).restart();
      await vitest.runTestSpecifications(specifications, false);
    }

    /** Version 4 does not wait for its workers to stop. Others need a new pool, if they are to start new ones. */
    async function clean() {
      if (vitest.version.startsWith('4') || specifications.some(({ pool }) => pool !== 'forks')) {
        await vitest.pool?.close();
        vitest.pool = undefined;
      }
      return hasStrays() ? 'a program is left' : undefined;
    }

    await takeTurns({ held, loaded, run, clean });
  }
}

module.exports = { prepare, Rerunner };

/** To be called before vitest loads. Gives the reporter's file. */
function prepare() {
  // vitest hands compiled code to its workers through files there. Tests still get the ordinary one.
  os.tmpdir = () => folder;
  syncBuiltinESMExports();
  return path.join(__dirname, 'vitest-reporter.mjs');
}

/** Whether a test has asked for the file since it was last invalidated. */
function isCompiled(vite, file) {
  const graphs = Object.values(vite.environments ?? { vite }).map(({ moduleGraph }) => moduleGraph);
  const modules = graphs.flatMap((graph) => [...(graph.getModulesByFile(slashed(file)) ?? [])]);
  return modules.some((module) => module.transformResult ?? module.ssrTransformResult);
}

function slashed(file) {
  return file.replaceAll(path.sep, '/');
}
