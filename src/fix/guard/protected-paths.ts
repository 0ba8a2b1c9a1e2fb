import picomatch from 'picomatch';
import type { IsTest } from '../../runners/test-files/test-files.js';
import { isRunnerConfiguration } from '../../runners/test-paths.js';

const options = { dot: true, nocase: true };

/** Why no patch may touch a file. */
export interface ProtectionReason {
  kind: 'protected-path' | 'runner-configuration' | 'test';
  /** A clause that starts with the file's path. */
  message: string;
}

export interface Protection {
  isTest: IsTest;
  /** Nothing for a file that a patch may touch. */
  reasonFor(path: string): ProtectionReason | undefined;
  allowTestEdits: boolean;
}

export interface ProtectionFacts {
  protectedPaths?: string[];
  isTest: IsTest;
  allowTestEdits: boolean;
}

export function protectionFor({ protectedPaths = [], isTest, allowTestEdits }: ProtectionFacts): Protection {
  const globs = protectedPaths.filter(Boolean).flatMap((glob) => {
    const plain = glob.replaceAll('\\', '/').replace(/^\.?\/|\/$/g, '');
    return [plain, `${plain}/**`];
  });
  const isConfigured = picomatch(globs, options);
  function reasonFor(path: string): ProtectionReason | undefined {
    if (isConfigured(path)) return { kind: 'protected-path', message: `${path} is in protectedPaths` };
    if (isRunnerConfiguration(path))
      return { kind: 'runner-configuration', message: `${path} configures the test run` };
    return isTest(path) && !allowTestEdits ? { kind: 'test', message: `${path} is a test` } : undefined;
  }
  return { isTest, reasonFor, allowTestEdits };
}
