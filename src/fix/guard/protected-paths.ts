import picomatch from 'picomatch';
import { isRunnerConfiguration, isTestPath } from '../../runners/test-paths.js';

const options = { dot: true, nocase: true };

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
