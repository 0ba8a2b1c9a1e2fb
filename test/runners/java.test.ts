import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { isGreen } from '../../src/runners/test-run.js';
import { cached } from '../support/toolchains.js';
import { closeProjects, failed, openProject, statuses } from './project.js';

/** JUnit's own launcher. As an extension of an empty project, Maven fetches it without any of its plugins. */
function junitJar() {
  const [name, version] = ['junit-platform-console-standalone', '1.10.2'];
  const folder = cached([name, version], (unfinished) => {
    const artifact = (group: string, id: string) =>
      `<groupId>${group}</groupId><artifactId>${id}</artifactId><version>${version}</version>`;
    const build = `<build><extensions><extension>${artifact('org.junit.platform', name)}</extension></extensions></build>`;
    const pom = `<project><modelVersion>4.0.0</modelVersion>${artifact('shop', 'empty')}${build}</project>`;
    fs.writeFileSync(path.join(unfinished, 'pom.xml'), pom);
    execFileSync('mvn', ['-B', '-q', '-Dmaven.repo.local=repository', 'validate'], { cwd: unfinished });
  });
  return path.join(folder, 'repository/org/junit/platform', name, version, `${name}-${version}.jar`);
}

describe('a Java project', () => {
  after(closeProjects);

  it('gives per-test results by a given command and its JUnit report, without a patch and with one', async () => {
    const jar = junitJar();
    const files = {
      'src/Area.java': 'class Area {\n  static int of(int w, int h) { return w + h; }\n}\n',
      'test/AreaTest.java': `import static org.junit.jupiter.api.Assertions.assertEquals;
import org.junit.jupiter.api.Test;

class AreaTest {
  @Test void square() { assertEquals(4, Area.of(2, 2)); }
  @Test void oblong() { assertEquals(12, Area.of(3, 4)); }
}
`,
    };
    // The first compiler alone makes a short-lived JVM start quicker.
    const quick = '-XX:TieredStopAtLevel=1';
    const { run, edit } = await openProject(files, {
      command:
        `javac -J${quick} -cp "${jar}" -d target src/Area.java test/AreaTest.java && ` +
        `java ${quick} -jar "${jar}" execute -cp target -c AreaTest -e junit-jupiter --reports-dir target/reports`,
      config: { testReport: { format: 'junit', path: 'target/reports' } },
    });

    const red = await run();
    const [square, oblong] = ['square', 'oblong'].map((name) => `JUnit Jupiter > AreaTest > ${name}()`);
    assert.deepEqual(statuses(red), { [square]: 'passed', [oblong]: 'failed' });
    assert.match(failed(red)[0].failure!, /expected: <12> but was: <7>[^]*AreaTest\.java:6/);

    const green = await run({ changes: edit('src/Area.java', 'w + h', 'w * h'), only: failed(red) });
    assert.deepEqual(statuses(green), { [oblong]: 'passed' });
    assert.ok(isGreen(green));
  });
});
