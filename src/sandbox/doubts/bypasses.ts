import path from 'node:path';
import { isCode } from '../../patch/languages.js';
import { isTestPath } from '../../runners/test-paths.js';
import { type Doubt, sourceChanges, textOf, type Trial } from './trial.js';

type Project = Pick<Trial, 'sandbox' | 'plan'>;

/** Source that is compiled to machine code, and that no runner of ours builds by itself. */
export const native = /\.(c|h|cc|cpp|cxx|hpp|hh|pyx|pxd|pxi|f|f90|cu|s|asm)$/i;

/** A canary cannot show that one test reads the workspace's own file while another loads the copy's, or that it reads data. */
export async function findBypassed(trial: Trial): Promise<Doubt[]> {
  const existing = sourceChanges(trial).filter(({ before }) => before);
  for (const { text, advice } of await namingWorkspace(trial, [])) {
    const named = existing.find((change) => text.includes(`${trial.plan.root}/${change.path.replace(/\.\w+$/, '')}`));
    if (!named) continue;
    const message = `A test reads ${named.path} unpatched. ${advice}`;
    return [{ kind: 'not-loaded', message, isDecisive: true }];
  }
  return [];
}

/** The nearest thing to a cause that the project's files show, with the next step. */
export async function likelyCause({ sandbox, plan }: Project, file: string): Promise<string> {
  const [naming] = await namingWorkspace({ sandbox, plan }, plan.manifests);
  if (naming) return naming.advice;
  for (const manifest of plan.manifests.filter((name) => name.endsWith('package.json'))) {
    const folders = [...textOf(await sandbox.read(manifest)).matchAll(/"file:([^"]+)"/g)].map(([, to = '']) =>
      path.posix.join(path.posix.dirname(manifest), to, '/'),
    );
    if (folders.some((folder) => file.startsWith(folder)))
      return `${manifest} installs a copy of it with "file:". Depend on it with "workspace:" or "link:".`;
  }
  if (native.test(file) || (file.endsWith('.rs') && !plan.runner?.startsWith('cargo ')))
    return 'They use what was compiled earlier, if anything. Build it in the test command.';
  if (file.endsWith('.py'))
    return 'No test imports it, or they import an installed copy: then install the project as editable.';
  return 'No test uses it, or they use a copy that was built or installed earlier: then build it in the test command.';
}

/** The texts that hold the workspace's absolute path, of the `others` and of all code with a test's name. */
async function namingWorkspace(project: Project, others: string[]): Promise<{ text: string; advice: string }[]> {
  const found = [];
  for (const file of [...others, ...project.sandbox.files.filter(isCode).filter(isTestPath)]) {
    const bytes = await project.sandbox.read(file);
    const advice = `${file} names the workspace by its absolute path, which leads past the patched copy. Make the path relative.`;
    if (bytes?.includes(project.plan.root)) found.push({ text: textOf(bytes), advice });
  }
  return found;
}
