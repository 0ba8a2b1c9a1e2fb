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

export interface Protection {
  isTest(path: string): boolean;
  /** Why no patch may touch the file, if that is so. */
  reasonFor(path: string): string | undefined;
  allowTestEdits: boolean;
}

export interface ProtectionFacts {
  protectedPaths?: string[];
  /** Files that hold nothing but tests, whatever their names. */
  testFiles: ReadonlySet<string>;
  allowTestEdits: boolean;
}

export function protectionFor({ protectedPaths = [], testFiles, allowTestEdits }: ProtectionFacts): Protection {
  const globs = protectedPaths.filter(Boolean).flatMap((glob) => {
    const plain = glob.replaceAll('\\', '/').replace(/^\.?\/|\/$/g, '');
    return [plain, `${plain}/**`];
  });
  const isConfigured = picomatch(globs, options);
  const isTest = (path: string): boolean => testFiles.has(path) || isTestPath(path);
  function reasonFor(path: string): string | undefined {
    if (isConfigured(path)) return `${path} is in protectedPaths`;
    if (isRunnerConfiguration(path)) return `${path} configures the test run`;
    return isTest(path) && !allowTestEdits ? `${path} is a test` : undefined;
  }
  return { isTest, reasonFor, allowTestEdits };
}
