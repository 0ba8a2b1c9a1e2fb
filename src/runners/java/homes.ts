import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** The user's own `.m2`, with Maven's settings and packages. */
export function mavenHome(): string {
  return inHome('.m2');
}

export function gradleHome(env: NodeJS.ProcessEnv): string {
  return env.GRADLE_USER_HOME || inHome('.gradle');
}

/** A JVM asks the system for the user's home, and not HOME, so a tool's folder may lie in either. */
function inHome(name: string): string {
  const usual = path.join(os.homedir(), name);
  try {
    return existsSync(usual) ? usual : path.join(os.userInfo().homedir, name);
  } catch {
    // The system does not know the user, as in some containers.
    return usual;
  }
}
