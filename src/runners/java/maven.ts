import path from 'node:path';
import { foldersOf, readText, upwards } from '../folder.js';
import type { Launch, Runner, Setup } from '../runner.js';
import { dropFlags, programName } from '../shell.js';
import { mavenHome } from './homes.js';
import { hasJvmTests, launcherOf, programIn } from './launcher.js';
import { listenToBuild, type Voice } from './results.js';
import { selectorsOf } from './selection.js';
import { watchJvms } from './watch.js';

export const mavenProgram = /^mvnw?$/;

const testingGoal = /^((surefire:)?test|package|(failsafe:)?integration-test|verify|install)$/;
const skipsTests = /^-D(skipTests|maven\.test\.skip)(=true)?$/;
const choosesModules = /^(-pl|-f|-rf|-N|--(projects|file|resume-from|non-recursive))(=|$)/;
/** Plugins that only judge the source. A run of chosen tests does without them, and the whole suite does not. */
const withoutChecks = 'checkstyle pmd cpd spotbugs spotless.check enforcer rat animal.sniffer'
  .split(' ')
  .map((plugin) => `-D${plugin}.skip=true`);

const voice: Voice = {
  runner: 'Maven',
  // TestNG writes each result a second time, in `junitreports`.
  report: /(^|\/)(target|surefire-reports)\/(.+\/)?(?<!junitreports\/)TEST-[^/]+\.xml$/,
  unselectable: /(^|\/)failsafe-reports\//,
  succeeded: /^\[INFO\] BUILD SUCCESS/,
  // Where failures are ignored, a JVM's end is only logged.
  faultStart:
    /^\[ERROR\] (Failed to execute goal|There (are test failures|was a timeout|was an error in the fork)|\S*SurefireBooterForkException)/,
  faultEnd: /^\[ERROR\] (-> \[Help|\s*at )|^\[(INFO|WARNING)\]|^\s+at /,
  // Where tests only throw, newer versions say nothing of failures.
  redTests: /There are test failures|for the individual test results/,
  compilation: /Compilation failure/,
  crash:
    /The forked VM terminated without.*|There was (a timeout|an error).* in the fork.*|Error occurred in starting fork/,
};

export const maven: Runner = {
  name: voice.runner,
  traces: 'nothing',

  detect(folder) {
    // By itself, a module would be tested against the installed copies of its siblings.
    if (!folder.files.includes('pom.xml') || isModule(folder.project.root, folder.path)) return undefined;
    if (!hasJvmTests(folder)) return undefined;
    const home = process.env.MAVEN_USER_HOME || mavenHome();
    const properties = '.mvn/wrapper/maven-wrapper.properties';
    return `${launcherOf({ program: 'mvn', scripts: ['mvnw', 'mvnw.cmd'], properties, home }, folder)} test`;
  },

  recognises: (words) =>
    startsMaven(words) && words.some((word) => testingGoal.test(word)) && !words.some((word) => skipsTests.test(word)),

  prepare,

  dialect: {
    start: mavenProgram,
    harmless:
      /^(clean|test|-(B|o|e|U|V|ntp|fae|ff|Dstyle\.color)|--(batch-mode|offline|errors|no-transfer-progress|fail-at-end|fail-fast))$/,
    harmlessWithValue: /^(-T|--threads)$/,
  },
};

/** For every step. Online, Maven would try to update the packages that it borrows from the user. */
export function keepMavenOffline({ words }: Launch): Setup {
  return words && startsMaven(words) ? { words: [...dropFlags(words, /^(-U|--update-snapshots)$/), '-o', '-B'] } : {};
}

/** A later phase runs more tests, and so is an option, and no name of one. */
export function respellMaven([program = '', ...args]: string[]): string[] {
  const respell = (word: string): string =>
    testingGoal.test(word) ? `--${word}` : word.replace(/^(-Dtest|-pl|--projects)(?==|$)/, '--filter');
  return [program, ...(program === maven.name ? args.map(respell) : args)];
}

function startsMaven(words: readonly string[]): boolean {
  return mavenProgram.test(programName(programIn(words)));
}

function prepare(launch: Launch): Setup {
  const { words, env, plan } = launch;
  const modules = foldersOf('pom.xml', plan.manifests);
  if (!words && modules.length === 0) return {};
  const settings = ['-DtrimStackTrace=false', '-Dsurefire.skipAfterFailureCount=0', '-Dstyle.color=never'];
  // A red module would keep those that depend on it from being tested.
  if (modules.length > 1) settings.push('-Dmaven.test.failure.ignore=true');
  const listener = listenToBuild(voice, launch);
  const watching = watchJvms(launch);
  if (!words) return { listener, env: { ...watching, MAVEN_OPTS: [env.MAVEN_OPTS ?? '', ...settings].join(' ') } };
  return { listener, env: watching, words: [...narrow(dropFlags(words, /^(-q|--quiet)$/), launch), ...settings] };
}

function narrow(words: string[], launch: Launch): string[] {
  if (!launch.only) return words;
  const modules = words.some((word) => choosesModules.test(word)) ? [] : modulesOf(launch);
  const chosen = [...withoutChecks, ...(modules.length > 0 ? ['-pl', modules.join(','), '-am'] : [])];
  const selectors = selectorsOf(launch);
  if (selectors.length === 0) return [...words, ...chosen];
  const mayFindNone = ['-DfailIfNoTests=false', '-Dsurefire.failIfNoSpecifiedTests=false'];
  return [...dropFlags(words, /^-Dtest$/), ...chosen, `-Dtest=${filterOf(selectors)}`, ...mayFindNone];
}

/** Older versions take one method, and run the wrong ones when given more. Their classes are safe in all. */
function filterOf(selectors: string[]): string {
  return selectors.length === 1
    ? selectors.join()
    : [...new Set(selectors.map((one) => one.replace(/#.*/, '')))].join();
}

/** Those that hold the chosen tests, from the working folder. None, unless each test lies in one. */
function modulesOf({ only = [], plan, root, step }: Launch): string[] {
  const all = foldersOf('pom.xml', plan.manifests);
  const owners = [...new Set(only.map(({ unit }) => upwards(unit).find((folder) => all.includes(folder)) ?? '.'))];
  const areBelow = owners.every((one) => one !== step.cwd && upwards(one).includes(step.cwd) && isModule(root, one));
  return areBelow ? owners.map((one) => path.posix.relative(step.cwd, one)) : [];
}

/** Whether a build above always takes this root-relative folder in. One that a profile names may be left out. */
function isModule(root: string, folder: string): boolean {
  return upwards(folder)
    .slice(1)
    .some((above) => {
      const pom = readText(root, above, 'pom.xml').replace(/<!--[^]*?-->|<profiles>[^]*?<\/profiles>/g, '');
      const listed = [...pom.matchAll(/<(?:module|subproject)>\s*(.+?)\s*</g)];
      return listed.some(([, name = '']) => path.posix.join(above, name).replace(/\/(pom\.xml)?$/, '') === folder);
    });
}
