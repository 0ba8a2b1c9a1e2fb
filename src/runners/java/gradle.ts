import { hasAbove } from '../folder.js';
import type { Launch, Runner, Setup } from '../runner.js';
import { dropFlags, programName } from '../shell.js';
import { gradleHome } from './homes.js';
import { hasJvmTests, launcherOf, programIn, quickStart } from './launcher.js';
import { listenToBuild, type Voice } from './results.js';
import { selectorsOf } from './selection.js';
import { watchJvms } from './watch.js';

export const gradleProgram = /^gradlew?$/;
export const gradleScript = /(^|\/)(build|settings)\.gradle(\.kts)?$/;

const settingsFiles = ['settings.gradle', 'settings.gradle.kts'];
const testingTask = /^([\w:-]*:)?(check|build|test|(?!compile|clean|assemble)\w+Test)$/;
const excluding = /^(-x|--exclude-task)$/;
/** Each would undo what the sandbox sets, wait for changes, hide the build's outcome, or publish it. */
const overruled =
  /^(--(daemon|build-cache|configuration-cache|continuous|continue|fail-fast|scan|quiet|refresh-dependencies)|-[tq])$/;

const voice: Voice = {
  runner: 'Gradle',
  report: /(^|\/)(build|test-results)\/(.+\/)?(?<!junitreports\/)TEST-[^/]+\.xml$/,
  succeeded: /^BUILD SUCCESSFUL/,
  faultStart: /^\* What went wrong:/,
  faultEnd: /^\* Try:|^BUILD FAILED/,
  redTests: /There were failing tests/,
  compilation: /Compilation failed/,
  crash: /Test process encountered an unexpected problem|(?<=Test Executor \d+' )finished with non-zero exit value \d+/,
};

export const gradle: Runner = {
  name: voice.runner,
  traces: 'nothing',

  detect(folder) {
    const { files, project } = folder;
    const hasSettings = settingsFiles.some((name) => files.includes(name));
    const isSubproject = !hasSettings && settingsFiles.some((name) => hasAbove(project.root, folder.path, name));
    const hasScript = files.some((file) => !file.includes('/') && gradleScript.test(file));
    if (!hasScript || isSubproject || !hasJvmTests(folder)) return undefined;
    const [properties, home] = ['gradle/wrapper/gradle-wrapper.properties', gradleHome(process.env)];
    return `${launcherOf({ program: 'gradle', scripts: ['gradlew', 'gradlew.bat'], properties, home }, folder)} test`;
  },

  recognises: (words) =>
    gradleProgram.test(programName(programIn(words))) &&
    dropFlags(words, excluding, excluding).some((word) => testingTask.test(word)) &&
    !words.some((word, index) => excluding.test(word) && words[index + 1] === 'test'),

  prepare,

  dialect: {
    start: gradleProgram,
    harmless:
      /^(clean|cleanTest|test|-[is]|--(offline|info|stacktrace|continue|fail-fast|rerun(-tasks)?|(no-)?(daemon|parallel|build-cache|scan)))$/,
    harmlessWithValue: /^--(console|max-workers|warning-mode)$/,
  },
};

/** Another task may run more tests, and so is an option. That of one project is a part. */
export function respellGradle([program = '', ...args]: string[]): string[] {
  const respell = (word: string): string =>
    testingTask.test(word) && !word.includes(':') ? `--${word}` : word.replace(/^--tests(?==|$)/, '--filter');
  return [program, ...(program === gradle.name ? args.map(respell) : args)];
}

/** The script in runtime/runners/java does the rest, also where the command hides Gradle. */
function prepare(launch: Launch): Setup {
  const { words, plan } = launch;
  if (!words && !plan.manifests.some((file) => gradleScript.test(file))) return {};
  const filters = selectorsOf(launch).map((selector) => selector.replace('#', '.'));
  const listener = listenToBuild(voice, launch);
  const env = { ...launch.env, ...watchJvms(launch) };
  // A red project would keep the others from being tested. Older versions know only the flag.
  if (!words) return { listener, env: { ...env, GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} -Dorg.gradle.continue=true` } };
  return {
    listener,
    words: [...dropFlags(words, overruled), '--continue'],
    env: {
      CLOSED_LOOP_GRADLE_TESTS: filters.join(),
      JAVA_TOOL_OPTIONS: `${env.JAVA_TOOL_OPTIONS ?? ''} ${quickStart}`,
    },
  };
}
