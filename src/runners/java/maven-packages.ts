import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../../workspace/copy/remove.js';
import { namesIn } from '../../workspace/folders.js';
import { cacheFolder } from '../cache-folder.js';
import type { Furnishing, Order, SandboxSite } from '../furnishing.js';
import { mavenHome } from './homes.js';
import { mavenLacks } from './missing.js';

/** Where Maven names what it lacks. */
const naming = /(?:POM for|descriptor for|the artifact|could not be resolved:) ((?:[\w.:-]+(?: \(absent\))?(?:, )?)+)/g;
const coordinates = /(\w[\w.-]*):(\w[\w.-]*):(jar|pom)(?::(\w[\w.-]*))?:(\w[\w.-]*)/g;
/** In a project without source, this goal fetches the dependencies and does nothing else. */
const fetching = 'org.apache.maven.plugins:maven-compiler-plugin:3.11.0:compile';

/** A package's own pom can put any variable into an address, so Maven gets only what it needs to start. */
const neededVariable =
  /^(PATH|PATHEXT|HOME|USERPROFILE|SystemRoot|ComSpec|TE?MP|TMPDIR|LANG|JAVA_HOME|JAVA_TOOL_OPTIONS|MAVEN_(HOME|OPTS|ARGS))$/i;

/** Gives the private home the user's `.m2`. What that lacks is fetched into a folder of ours, and seen beside it. */
export function borrowMavenHome({ copy: { tree }, home, folder }: SandboxSite): Furnishing {
  const [real, own] = [mavenHome(), path.join(home.folder, '.m2')];
  const [users, fetched, both] = [path.join(real, 'repository'), cacheFolder('maven'), path.join(folder, 'maven')];
  const join = (): void => {
    remove(both);
    linkUnion(both, [users, fetched]);
  };
  join();
  tree.addLinkIfAbsent(path.join(own, 'repository'), both);
  for (const name of namesIn(real)) tree.addLinkIfAbsent(path.join(own, name), path.join(real, name));
  return {
    readable: [real, fetched],
    download: {
      sign: mavenLacks,
      command: ['mvn', '-B', '-q', `-Dmaven.repo.local=${fetched}`, fetching],
      cache: fetched,
      order: (output) => writeOrder(output, path.join(folder, 'maven-order'), join),
    },
  };
}

/** Shows at `place` all that the sources hold. Of two files with one name, the first source's counts. */
function linkUnion(place: string, sources: string[]): void {
  const [first, ...others] = sources.filter((source) => fs.existsSync(source));
  if (first && (others.length === 0 || fs.statSync(first).isFile())) return fs.symlinkSync(first, place, 'junction');
  fs.mkdirSync(place);
  for (const name of new Set(sources.flatMap(namesIn))) {
    const inner = sources.map((source) => path.join(source, name));
    linkUnion(path.join(place, name), inner);
  }
}

/** A project of ours that depends on what is missing. The user's own would run its plugins and extensions. */
function writeOrder(output: string, cwd: string, onFetched: () => void): Order {
  const named = [...output.matchAll(naming)].flatMap(([, list = '']) => [...list.matchAll(coordinates)]);
  const dependencies = new Map<string, string>();
  for (const [, group, artifact, type, classifier = '', version] of named) {
    const name = [group, artifact, version, classifier].filter(Boolean).join(':');
    const rest = `<type>${type}</type><classifier>${classifier}</classifier>`;
    // A jar comes with its pom.
    if (type === 'jar' || !dependencies.has(name))
      dependencies.set(name, `<dependency>${identityOf(group, artifact, version)}${rest}</dependency>`);
  }
  const head = `<modelVersion>4.0.0</modelVersion>${identityOf('closed-loop', 'order', '1')}`;
  // Without this folder, Maven would take its options from one above.
  fs.mkdirSync(path.join(cwd, '.mvn'), { recursive: true });
  const pom = `<project>${head}<dependencies>${[...dependencies.values()].join('')}</dependencies></project>`;
  fs.writeFileSync(path.join(cwd, 'pom.xml'), pom);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => neededVariable.test(name)));
  return { names: [...dependencies.keys()], cwd, env, onFetched };
}

function identityOf(group?: string, artifact?: string, version?: string): string {
  return `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
}
