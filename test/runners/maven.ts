import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { writeFiles } from '../support/repository.js';
import { cached } from '../support/toolchains.js';

const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

export const pom = `<project>
  <modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
  <build><plugins>${plugin('resources', '3.3.1')}${plugin('compiler', '3.11.0')}${plugin('surefire', '3.2.5')}</plugins></build>
</project>
`;

/** A Maven repository with all that `pom` needs. Surefire fetches a part of itself only when it has a test to run. */
export function cachedPackages() {
  const folder = cached(['maven', pom], (cwd) => {
    const test = 'public class OneTest { @org.junit.Test public void runs() {} }';
    writeFiles(cwd, { 'pom.xml': pom, 'src/test/java/OneTest.java': test });
    const env = { ...process.env, MAVEN_OPTS: '-XX:TieredStopAtLevel=1' };
    execFileSync('mvn', ['-B', '-q', '-Dmaven.repo.local=repository', 'test'], { cwd, env });
  });
  return path.join(folder, 'repository');
}

export function useCachedPackages(root: string) {
  writeFiles(root, { '.mvn/maven.config': `-Dmaven.repo.local=${cachedPackages()}\n` });
}
