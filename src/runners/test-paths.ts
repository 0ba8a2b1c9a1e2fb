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
    '**/{go.mod,go.sum,go.work,Cargo.toml,Cargo.lock,pom.xml,*.gradle,*.gradle.kts,CMakeLists.txt}',
    '**/{Makefile,GNUmakefile,justfile,.closed-loop.json,.gitignore,.gitattributes}',
    '**/{.git,.github,.cargo,.vscode}/**',
  ],
  options,
);

export function isTestPath(path: string): boolean {
  return (
    matchesTestPath(path) || /(?:[a-z]Tests?|^Test[A-Z]\w*)\.(java|kt|cs|swift|php)$/.test(path.replace(/.*\//, ''))
  );
}
