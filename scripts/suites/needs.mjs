import { ensureChromium } from '../lab/chromium.mjs';
import { canUseApt, findCached, findConda, installFromApt, installFromConda } from '../lab/install.mjs';
import { downloadWeights, ensureLabModel, ensureSmallModel, isLabModelCached } from '../lab/lab-model.mjs';
import { ensureLlamaServer } from '../lab/llama-server.mjs';
import { ensureOllama, startOllama } from '../lab/ollama.mjs';
import { findProgram } from '../lab/programs.mjs';
import { say } from '../lab/report.mjs';
import { editorKind, ensureCodeServer, ensureDesktop } from '../lab/vscode.mjs';
import { warmGoCache } from './go-cache.mjs';

/**
 * Starts every download and build that `jobs` need, so that they overlap with the first jobs.
 * Only desktop VS Code waits until the project is `built`, as an npm package downloads it.
 * Gives a function that waits until a job can run, and gives its extra environment.
 */
export function startInstalls(jobs, built) {
  const needs = (...kinds) => jobs.some((job) => kinds.includes(job.needs));
  // One conda at a time: each locks the package cache.
  const gradle = Promise.resolve(needs('tools') && installGradle());
  const installs = {
    tools: needs('tools') && Promise.all([installBubblewrap(), installJava(), gradle, warmGoCache()]),
    editor: needs('editor', 'model') && gradle.then(() => installEditor(built)),
  };
  installs.model =
    needs('model') && Promise.all([installs.editor.then(installServers), fetchWeights()]).then(serveLabModel);
  // A failed install is reported by the jobs that wait for it.
  void Promise.allSettled(Object.values(installs));

  return async (job) => {
    const installed = await installs[job.needs];
    return job.needs === 'model' ? { CLOSED_LOOP_LAB_HOST: installed } : {};
  };
}

async function installBubblewrap() {
  if (process.platform !== 'linux' || findProgram('bwrap')) return;
  await tryApt('bubblewrap', '50 kB');
  if (!findProgram('bwrap')) say('bubblewrap is not installed, so the sandbox is tested without it');
}

async function installJava() {
  if (!findProgram('javac')) await tryApt('default-jdk-headless', '120 MB');
  if (!findProgram('mvn')) await tryApt('maven', '10 MB');
}

/** Debian's Gradle is too old. This one uses the JDK that is there. */
async function installGradle() {
  if (findProgram('gradle') || findCached('gradle') || !findConda()) return;
  await installFromConda('gradle', 'gradle', '135 MB', ['--no-deps']).catch((error) => say(error.message));
}

/** Few tests need the package, so the others go on without it. */
async function tryApt(name, size) {
  if (canUseApt()) await installFromApt(name, size).catch((error) => say(error.message));
}

async function installEditor(built) {
  if (editorKind() === 'desktop') await built.then(ensureDesktop);
  else await Promise.all([ensureCodeServer(), ensureChromium()]);
}

async function installServers() {
  await ensureOllama();
  await ensureLlamaServer();
  await ensureSmallModel();
}

async function fetchWeights() {
  if (!isLabModelCached()) await downloadWeights();
}

/** Gives the host. */
async function serveLabModel() {
  const { host } = await startOllama();
  await ensureLabModel(host);
  return host;
}
