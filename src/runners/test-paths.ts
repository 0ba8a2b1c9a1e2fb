import picomatch from 'picomatch';

const options = { dot: true, nocase: true };

const testFolders = '**/{test,tests,__tests__,spec,specs,testdata,__snapshots__,__mocks__,__fixtures__,e2e}/**';
const matchesTestPath = picomatch(
  [testFolders, '**/{test,tests}.*', '**/test[-_]*', '**/*[-_.]{test,tests,spec}.*', '**/*.snap', '**/conftest.py'],
  options,
);

/** Files that decide what runs and how it is judged. */
export const isRunnerConfiguration: (path: string) => boolean = picomatch(
  [
    '**/{package.json,package-lock.json,pnpm-*.yaml,yarn.lock,.npmrc,.yarnrc*,tsconfig*.json,jsconfig.json}',
    '**/{jest,vitest,vite,babel,ava,karma,playwright}.{config,setup,workspace,conf}.*',
    '**/{.mocharc*,mocha.opts,.babelrc*,.nycrc*,.c8rc*,.swcrc,setupTests.*}',
    '**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,setup.cfg,setup.py,pyproject.toml}',
    '**/{sitecustomize.py,usercustomize.py,*.pth,.coveragerc,uv.lock,poetry.lock}',
    '**/{mypy.ini,.mypy.ini,pyrightconfig.json,.golangci.*}',
    '**/{go.mod,go.sum,go.work,Cargo.toml,Cargo.lock,pom.xml,*.gradle,*.gradle.kts,CMakeLists.txt}',
    '**/{mvnw,mvnw.cmd,gradlew,gradlew.bat,gradle.properties,*.versions.toml,gradle-wrapper.*}',
    '**/{Makefile,GNUmakefile,justfile,.closed-loop.json,.gitignore,.gitattributes}',
    '**/{.git,.github,.cargo,.mvn,.vscode}/**',
  ],
  options,
);

const testClass = /(?:[a-z]Tests?|^Test[A-Z]\w*)\.(java|kt|cs|swift|php)$/;
/** Maven and Gradle say by a folder what is a test, so a package or a class of the product may have any name. */
const jvmProduct = /(?<=^|\/)src\/main\/(java|kotlin|groovy|scala)\/.*/;
const jvmTests = /(^|\/)src\/(it|testFixtures|\w+Test)\/(java|kotlin|groovy|scala|resources)\//;
const asideFolder = /(^|\/)(docs?|examples?|samples?|demos?|bench(es|marks?)?|\.\w+)\//i;
const asideFile = /(^|\/)(\.[^/]+|[\w.-]+\.(config|stories|test-d|bench)\.\w+|(gulp|grunt)file\.\w+)$/i;
const helperWord =
  /(?<![a-z])(help(er)?s?|support|fixtures?|mocks?|fakes?|stubs?|factor(y|ies)|testing|expected)(?![a-z])/i;
const helperPrefix = /(^|\/)(run|self)?(test|base[-_]|setup[-_A-Z])/;

/** By the name alone, which is a first guess. Once a run has shown more, `tellTests` decides. */
export function isTestPath(path: string): boolean {
  if (jvmProduct.test(path)) return matchesTestPath(path.replace(jvmProduct, 'src'));
  return matchesTestPath(path) || jvmTests.test(path) || testClass.test(path.replace(/.*\//, ''));
}

/** Code beside the product, which no suite is expected to load. */
export function isAsidePath(path: string): boolean {
  return asideFolder.test(path) || asideFile.test(path);
}

/** Named as code that serves tests, such as `mocks/server.js` or `testUtils.js`. `ab_test.py` is not. */
export function isHelperPath(path: string): boolean {
  return helperWord.test(path) || helperPrefix.test(path);
}
