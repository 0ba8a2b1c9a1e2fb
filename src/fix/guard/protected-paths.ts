import picomatch from 'picomatch';
import type { IsTest } from '../../runners/test-files/test-files.js';
import { isRunnerConfiguration } from '../../runners/test-paths.js';

interface ProtectionFacts {
  protectedPaths?: string[];
  isTest: IsTest;
  allowTestEdits: boolean;
}

export interface Protection extends ProtectionFacts {
  /** Why no patch may touch a file, in a clause that starts with its path. Nothing for one that a patch may touch. */
  reasonFor(path: string): { message: string; needs?: 'allowTestEdits'; isConfiguration?: boolean } | undefined;
}

export function protectionFor({ protectedPaths = [], isTest, allowTestEdits }: ProtectionFacts): Protection {
  const globs = protectedPaths.filter(Boolean).flatMap((glob) => {
    const plain = glob.replaceAll('\\', '/').replace(/^\.?\/|\/$/g, '');
    return [plain, `${plain}/**`];
  });
  const isConfigured = picomatch(globs, { dot: true, nocase: true });
  const reasonFor: Protection['reasonFor'] = (path) => {
    if (isConfigured(path)) return { message: `${path} is in protectedPaths` };
    if (isRunnerConfiguration(path)) return { message: `${path} configures the test run`, isConfiguration: true };
    return isTest(path) && !allowTestEdits ? { message: `${path} is a test`, needs: 'allowTestEdits' } : undefined;
  };
  return { isTest, reasonFor, allowTestEdits };
}
