/** What `.closed-loop.json` says about a project. Paths and globs are relative to the repository's root. */
export interface ProjectConfig {
  testCommand?: string;
  testEnv?: Record<string, string>;
  /** Where a command that we do not know writes its results. Without a path, TAP is read from its output. */
  testReport?: { format: 'junit' | 'tap'; path?: string };
  /** Git-ignored paths that the tests need. */
  copyIgnored?: string[];
  /** Globs that no patch may touch. */
  protectedPaths?: string[];
}
