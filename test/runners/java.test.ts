import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { findCached } from '../../scripts/lab/install.mjs';
import { findProgram } from '../../scripts/lab/programs.mjs';
import { executePlan } from '../../src/runners/execute/execute.js';
import { borrowMavenHome } from '../../src/runners/java/maven-packages.js';
import { javaSandbox } from '../../src/runners/java/sandbox.js';
import { measureExtent } from '../../src/runners/plan/extent.js';
import { planTests } from '../../src/runners/plan/plan.js';
import { isTestPath } from '../../src/runners/test-paths.js';
import { isGreen } from '../../src/runners/test-run.js';
import { hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { cachedPackages } from './maven.js';
import { closeProjects, failed, openProject, statuses, watchFor } from './project.js';

const [source, test] = ['core/src/main/java/shop/Fee.java', 'core/src/test/java/shop/FeeTest.java'];
const code = {
  [source]: 'package shop;\nclass Fee {\n  static int of(int n) { return n - 2; }\n}\n',
  [test]: 'package shop;\nclass FeeTest {\n  void adds() {}\n  void many(int n) {}\n}\n',
};
const reactor = {
  ...code,
  'pom.xml': '<project><modules><module>core</module><module>app/</module></modules></project>',
  'core/pom.xml': '',
  'app/pom.xml': '',
  'app/src/test/java/BillTest.java': '',
};
const gradleBuild = { ...code, 'settings.gradle.kts': 'include("core")', 'core/build.gradle.kts': '' };

function requestFor(files: Record<string, string>, folder = '.') {
  const root = makeRepository(files);
  return { root, folder: path.join(root, folder), config: {} };
}

/** Runs a plan against a build tool that only prints `output` and writes `reports`. ROOT stands for the root. */
async function replay(files, { output = '', reports = {}, exitCode = 1, only = undefined }) {
  const request = requestFor(files);
  const { root } = request;
  const commands: string[] = [];
  const start = async ({ command, onOutput }) => {
    commands.push(command.join(' '));
    writeFiles(root, reports);
    onOutput(output.replaceAll('ROOT', root), 'stdout');
    return { ending: 'exited', exitCode, output, durationMs: 1 };
  };
  const run = await executePlan(await planTests(request), { only }, { root, scratch: makeFolder(), env: {}, start });
  return { ...run, commands };
}

function report(...cases: [name: string, failure?: string][]) {
  const elements = cases.map(([name, failure]) => {
    const inner = failure ? `<failure><![CDATA[${failure}]]></failure>` : '';
    return `<testcase classname="shop.FeeTest" name="${name}">${inner}</testcase>`;
  });
  return { 'core/target/surefire-reports/TEST-shop.FeeTest.xml': `<testsuite>${elements.join('')}</testsuite>` };
}

describe('finding the tests of a Java project', () => {
  const cases: [string, Record<string, string>, string, string][] = [
    ['a Maven module, with its siblings', reactor, 'app', 'mvn test'],
    ['a Gradle project, with its siblings', gradleBuild, 'core', 'gradle test'],
    ['a wrapper without the right to run', { ...gradleBuild, gradlew: '' }, '.', 'sh gradlew test'],
    [
      'a wrapper that was never used',
      { ...reactor, mvnw: '', '.mvn/wrapper/maven-wrapper.properties': 'distributionUrl=x/apache-maven-0.1-bin.zip' },
      '.',
      'mvn test',
    ],
  ];
  for (const [name, files, folder, command] of cases) {
    it(`takes ${name}`, async () => {
      const plan = await planTests(requestFor(files, folder));
      assert.deepEqual([plan.command, plan.cwd], [command, '.']);
      assert.ok(plan.runner);
    });
  }

  it('tells the suite from a part of it', async () => {
    const request = requestFor(reactor);
    const isWhole = async (command: string) =>
      (await measureExtent(await planTests({ ...request, command }), { ...request, command })).extent.whole;
    for (const command of ['mvn -q clean test', './mvnw -B -T 4 test']) assert.ok(await isWhole(command), command);
    for (const command of ['mvn test -Dtest=FeeTest', 'mvn -pl core test', 'mvn test -DskipTests'])
      assert.ok(!(await isWhole(command)), command);
  });

  it('goes by the source folder, whatever a package or a class is called', () => {
    const paths = ['src/main/java/a/spec/Key.java', 'src/main/java/LoadTest.java', 'src/integrationTest/java/Db.java'];
    assert.deepEqual(paths.map(isTestPath), [false, false, true]);
  });

  it('leaves out what was built, and keeps source in a folder of that name', () => {
    const files = ['pom.xml', 'core/pom.xml', 'build/checks.xml', 'core/target/classes/Fee.class'];
    const standsIn = javaSandbox.standsIn!('', { files, ignoredFolders: ['target'], links: [] });
    assert.deepEqual([...files, 'target'].filter(standsIn), ['core/target/classes/Fee.class', 'target']);
  });
});

describe("reading a Java build's results", () => {
  const trace = `java.lang.IllegalStateException: in shop.Fee@1b6d3586
\tat org.other.Fee.call(Fee.java:90)
\tat app//shop.FeeTest.adds(FeeTest.java:3)
Caused by: java.lang.ArithmeticException: / by zero
\tat java.base/java.lang.Math.floorMod(Math.java:1)
\tat shop.Fee.of(Fee.java:3)
\tat shop.Fee.of(Fee.java:3)
\t... 7 more`;

  it("puts the first cause first, with the project's frames alone", async () => {
    const run = await replay(reactor, { reports: report(['adds', trace]) });
    const expected = `java.lang.ArithmeticException: / by zero
    at Fee.of (${source}:3)
Which caused: java.lang.IllegalStateException: in shop.Fee@…
    at FeeTest.adds (${test}:3)`;
    assert.equal(failed(run)[0].failure, expected);
  });

  it('runs a test by its method, and one with parameters by its class, in their module', async () => {
    const reports = report(['adds', 'no'], ['many(int)[1]', 'no']);
    const [plain, repeated] = failed(await replay(reactor, { reports }));
    const commandFor = async (one) => (await replay(reactor, { reports, only: [one] })).commands.join();
    assert.match(await commandFor(plain), /^mvn test -o .* -pl core -am -Dtest=shop.FeeTest#adds /);
    assert.match(await commandFor(repeated), / -Dtest=shop.FeeTest /);
  });

  it('reads no report from before the run', async () => {
    const run = await replay({ ...reactor, ...report(['adds']) }, { output: '[INFO] BUILD SUCCESS\n', exitCode: 0 });
    assert.deepEqual([run.tests, run.problem?.kind], [[], 'no-tests']);
  });

  it('takes a class that fails outside its tests for a file that does not load', async () => {
    const run = await replay(reactor, { reports: report(['', 'java.lang.Error: no']) });
    assert.deepEqual([run.tests, run.loadErrors], [[], [{ file: test, message: 'java.lang.Error: no' }]]);
  });

  it('takes tests that only throw for red tests, and for no fault of the build', async () => {
    const output = `[ERROR] Failed to execute goal maven-surefire-plugin:3.6.1:test (default-test) on project core:
[ERROR] See ROOT/core/target/surefire-reports for the individual test results.\n[ERROR] -> [Help 1]\n`;
    const run = await replay(reactor, { output, reports: report(['adds', 'java.lang.Error: no']) });
    assert.deepEqual([failed(run).length, run.loadErrors], [1, []]);
  });

  it('believes no pass of a JVM that ended early, though Maven ignores failures', async () => {
    const output = '[ERROR] There are test failures.\nThe forked VM terminated without properly saying goodbye.\n';
    const run = await replay(reactor, { output, reports: report(['adds']), exitCode: 0 });
    assert.deepEqual([run.tests, isGreen(run)], [[], false]);
  });

  it("gives javac's errors once each, by file and line", async () => {
    const ofMaven = `[ERROR] ROOT/${source}:[3,33] cannot find symbol\n  symbol:   variable n\n[INFO] 1 error
[ERROR] Failed to execute goal compile: Compilation failure
[ERROR] ROOT/${source}:[3,33] cannot find symbol\n[ERROR]   symbol:   variable n\n[ERROR] -> [Help 1]\n`;
    const rest = 'error: cannot find symbol: variable n\n  | static int of(int n) { return n - 2; }';
    assert.deepEqual((await replay(reactor, { output: ofMaven })).loadErrors, [{ message: `${source}:3:33: ${rest}` }]);

    const error = `ROOT/${test}:3: error: ';' expected\n  void adds() {}\n  ^\n`;
    const output = `${error}* What went wrong:\n> Compilation failed; see below.\n  ${error}* Try:\n`;
    const message = `${test}:3: error: ';' expected\n  | void adds() {}`;
    assert.deepEqual((await replay(gradleBuild, { output })).loadErrors, [{ file: test, message }]);
  });

  it('names a package that was never downloaded', async () => {
    const output = '* What went wrong:\n> No cached version of junit:junit:4.13.2 available for offline mode.\n';
    const { problem } = await replay(gradleBuild, { output });
    assert.match(problem!.message, /^Missing dependency: "junit:junit:4.13.2".* Run "gradle test" once/);
  });
});

describe('a package that Maven lacks', () => {
  it('is ordered by a project of ours, and then seen beside those of the user', () => {
    const [user, folder] = [makeFolder(), makeFolder()];
    writeFiles(user, { '.m2/repository/junit/junit/4.12/old.jar': '' });
    const saved = { ...process.env };
    Object.assign(process.env, { HOME: user, XDG_CACHE_HOME: path.join(user, 'cache') });
    try {
      const { download } = borrowMavenHome({ copy: { tree: { addLinkIfAbsent() {} } }, home: { folder }, folder });
      const output = `[WARNING] The POM for junit:junit:jar:4.13.2 is missing
[ERROR] Failed on shop:shop:jar:1: Cannot access central in offline mode and the artifact a.b:bom:pom:2 has not been`;
      const order = download!.order!(output);
      assert.ok(download!.sign.test(output));
      assert.deepEqual([order.env.HOME, order.env.XDG_CACHE_HOME], [user, undefined]);
      assert.deepEqual(order.names, ['junit:junit:4.13.2', 'a.b:bom:2']);
      assert.match(fs.readFileSync(path.join(order.cwd, 'pom.xml'), 'utf8'), /bom<.*<type>pom</);

      const before = hashTree(path.join(user, '.m2'));
      writeFiles(download!.cache!, { 'junit/junit/4.13.2/new.jar': '' });
      order.onFetched();
      assert.deepEqual(fs.readdirSync(path.join(folder, 'maven/junit/junit')), ['4.12', '4.13.2']);
      assert.equal(hashTree(path.join(user, '.m2')), before);
    } finally {
      delete process.env.XDG_CACHE_HOME;
      Object.assign(process.env, saved);
    }
  });
});

describe('a Gradle build', () => {
  after(closeProjects);

  it("runs one file's tests to their end, and changes no folder of the user's", async function () {
    const gradle = findProgram('gradle') ?? findCached('gradle');
    if (!gradle) return this.skip();
    const home = makeFolder();
    writeFiles(home, { 'gradle.properties': 'junitVersion=4.13.2\n' });
    const files = {
      ...code,
      'settings.gradle': "include 'core'",
      'core/build.gradle': `apply plugin: 'java'
repositories { maven { url = '${pathToFileURL(cachedPackages())}' } }
dependencies { testImplementation "junit:junit:$junitVersion" }
test { failFast = true }`,
      'core/src/test/java/OtherTest.java': 'public class OtherTest { @org.junit.Test public void apart() {} }',
      [test]: `package shop;
public class FeeTest {
  @org.junit.Test public void adds() { org.junit.Assert.assertEquals(5, Fee.of(3)); }
  @org.junit.Test public void writes() throws Exception {
    org.junit.Assert.assertTrue(new java.io.File(System.getProperty("user.home"), "closed-loop-note").createNewFile());
  }
}`,
    };
    const PATH = [path.dirname(gradle), process.env.PATH].join(path.delimiter);
    const { root, run, edit } = await openProject(files, { config: { testEnv: { PATH, GRADLE_USER_HOME: home } } });
    const before = hashTree(home);

    const red = await run({ only: [{ id: '', name: '', file: test, status: 'failed' }], isTakenAsRed: () => true });
    const expected = { 'core::shop.FeeTest#adds': 'failed', 'core::shop.FeeTest#writes': 'passed' };
    assert.deepEqual([statuses(red), red.loadErrors], [expected, []], red.output);
    assert.equal(
      failed(red)[0].failure,
      `java.lang.AssertionError: expected:<5> but was:<1>\n    at FeeTest.adds (${test}:3)`,
    );
    const { watch, stopped } = watchFor('core::shop.FeeTest#adds', test);
    const changes = edit(test, 'adds() {', 'adds() { while (Fee.class != null);');
    const hung = await run({ only: failed(red), changes, watch });
    assert.deepEqual([failed(hung)[0].isHung, stopped.frames[0].line], [true, 3]);
    assert.deepEqual([hashTree(home), fs.existsSync(path.join(root, 'core/build'))], [before, false]);
  });
});
