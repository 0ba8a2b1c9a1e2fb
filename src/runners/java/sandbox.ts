import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../../workspace/copy/remove.js';
import { childrenOf } from '../../workspace/folders.js';
import { installedPath } from '../../workspace/installation.js';
import { foldersOf, upwards } from '../folder.js';
import type { Furnishing, Listing, SandboxNeeds, SandboxSite } from '../furnishing.js';
import { jvmSource } from './classes.js';
import { gradleScript } from './gradle.js';
import { gradleHome } from './homes.js';
import { quickStart } from './launcher.js';
import { borrowMavenHome } from './maven-packages.js';

export const javaSandbox: SandboxNeeds = { toolchains: { home: '.sdkman .jenv .jdks .mavenrc' }, standsIn, furnish };

/** What the tools put in an output folder, where git does not ignore that and it may hold source too. */
const built = /^((test-)?classes|maven-status|(surefire|failsafe)-reports|test-results|tmp)$/;
/** With the quick start, javac's frames are larger, and a long chain of calls would overflow the usual stack. */
const deepStack = '-Xss16m';
/** Nothing may be written among the user's packages, where Maven 4 would also keep its locks. */
const mavenOptions = [
  ...['install', 'deploy'].map((goal) => `-Dmaven.${goal}.skip=true`),
  ...['factory=rwlock-local', 'nameMapper=gav'].map((setting) => `-Daether.syncContext.named.${setting}`),
];
/** A cached result of a test is no run of it. */
const gradleOptions = [
  ...['daemon', 'caching', 'configuration-cache', 'vfs.watch'].map((name) => `-Dorg.gradle.${name}=false`),
  '-Dorg.gradle.console=plain',
  '-Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process',
];

/** Every run builds from the source alone, so no class can be older than a patch. */
function standsIn(_root: string, { files, ignoredFolders }: Listing): (file: string) => boolean {
  const usesGradle = files.some((file) => gradleScript.test(file));
  const ofGradle = files.flatMap((file) => {
    if (gradleScript.test(file)) return path.posix.dirname(file);
    // Gradle can describe a module without a file in its folder.
    return (usesGradle && jvmSource.test(file) && /^(.+?)\/src\//.exec(file)?.[1]) || [];
  });
  const outputs = new Set([
    ...foldersOf('pom.xml', files).map((module) => path.posix.join(module, 'target')),
    ...[...new Set(ofGradle)].flatMap((module) => ['build', '.gradle'].map((name) => path.posix.join(module, name))),
  ]);
  const ignored = new Set(ignoredFolders);
  const isBuilt = (one: string): boolean =>
    (outputs.has(one) && (ignored.has(one) || one.endsWith('.gradle'))) ||
    (outputs.has(path.posix.dirname(one)) && built.test(path.posix.basename(one)));
  return (file) => outputs.size > 0 && upwards(file).some(isBuilt);
}

function furnish(site: SandboxSite): Furnishing {
  const { listing, env, home, folder } = site;
  const { files } = listing;
  const usesGradle = files.some((file) => gradleScript.test(file));
  if (!usesGradle && !files.some((file) => jvmSource.test(file))) return {};
  const { download, readable = [] } = borrowMavenHome(site);
  const [real, own] = [gradleHome(env), path.join(folder, 'gradle')];
  if (usesGradle) borrowGradleHome(real, own);
  const packages = path.join(real, 'caches');
  return {
    variables: ({ JAVA_TOOL_OPTIONS, MAVEN_OPTS, MAVEN_ARGS, GRADLE_OPTS, GRADLE_RO_DEP_CACHE, TMPDIR }) => ({
      // A JVM heeds neither HOME nor TMPDIR.
      JAVA_TOOL_OPTIONS: spaced(JAVA_TOOL_OPTIONS, `"-Duser.home=${home.folder}"`, `"-Djava.io.tmpdir=${TMPDIR}"`),
      MAVEN_OPTS: spaced(quickStart, deepStack, ...mavenOptions, MAVEN_OPTS),
      MAVEN_ARGS: spaced(MAVEN_ARGS, '-o'),
      ...(usesGradle && {
        GRADLE_OPTS: spaced(GRADLE_OPTS, ...gradleOptions),
        GRADLE_USER_HOME: own,
        GRADLE_RO_DEP_CACHE: fs.existsSync(path.join(packages, 'modules-2')) ? packages : GRADLE_RO_DEP_CACHE,
      }),
    }),
    writable: usesGradle ? [own] : [],
    readable: [...readable, real],
    download,
    reset: () => usesGradle && copyGradleSettings(real, own),
  };
}

function spaced(...options: (string | undefined)[]): string {
  return options.filter(Boolean).join(' ');
}

/** Gradle cannot start without writing in its home. What it keeps there is its own compiled code, keyed by content. */
function borrowGradleHome(real: string, own: string): void {
  // An installation lies in `dists/VERSION/HASH`.
  linkInstallations(path.join(real, 'wrapper', 'dists'), path.join(own, 'wrapper', 'dists'), 2);
  linkInstallations(path.join(real, 'jdks'), path.join(own, 'jdks'), 0);
}

/** Before each run, so that nothing that one wrote there governs the next. */
function copyGradleSettings(real: string, own: string): void {
  for (const name of ['gradle.properties', 'init.gradle', 'init.gradle.kts', 'init.d']) {
    const [source, place] = [path.join(real, name), path.join(own, name)];
    remove(place);
    if (fs.existsSync(source)) fs.cpSync(source, place, { recursive: true, dereference: true });
  }
  const script = 'closed-loop.gradle';
  fs.mkdirSync(path.join(own, 'init.d'), { recursive: true });
  fs.copyFileSync(installedPath('runtime', 'runners', 'java', script), path.join(own, 'init.d', script));
}

/** Links the folders `depth` below, with the marks beside them that say they are whole. Locks are taken there too. */
function linkInstallations(real: string, own: string, depth: number): void {
  fs.mkdirSync(own, { recursive: true });
  for (const entry of childrenOf(real)) {
    const [source, place] = [path.join(real, entry.name), path.join(own, entry.name)];
    if (entry.name.endsWith('.ok')) fs.copyFileSync(source, place);
    else if (entry.isFile()) continue;
    else if (depth > 0) linkInstallations(source, place, depth - 1);
    else fs.symlinkSync(source, place, 'junction');
  }
}
