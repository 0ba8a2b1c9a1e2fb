import fs from 'node:fs';
import path from 'node:path';
import { objectIn, readText } from '../runners/folder.js';
import { gitDirectory } from '../workspace/git.js';
import { within } from '../workspace/paths.js';
import { writeAtomically } from '../workspace/small-file.js';
import { keyOf, type Permission, type PermissionFront, questionFor, targetOf } from './permission.js';

interface Front extends PermissionFront {
  onNotice?(message: string): void;
  signal?: AbortSignal;
}

type Answer = Permission & { isAllowed: boolean };

const storeName = 'permissions.json';
/** Version 1 of the answers, which were about `.env` files alone. */
const envStoreName = 'env-files.json';
const kinds: readonly string[] = ['read', 'service', 'folder', 'network', 'unconfined'] satisfies Permission['kind'][];

/** What a person has allowed in one repository. The answers lie under git's directory, where no commit can put one. */
export class Permissions {
  /** A no that holds for this sandbox alone. */
  private readonly declined = new Set<string>();

  private constructor(
    private readonly root: string,
    /** The file of answers. */
    readonly store: string,
    private answers: Answer[],
    private readonly front: Front,
  ) {}

  static async open(root: string, front: Front): Promise<Permissions> {
    const folder = await folderOf(root);
    return new Permissions(root, path.join(folder, storeName), readAnswers(folder), front);
  }

  /** All that is allowed now. */
  get all(): Permission[] {
    return [...(this.front.granted ?? []), ...this.answers.filter((answer) => answer.isAllowed)];
  }

  targetsOf(kind: Permission['kind']): string[] {
    return [...new Set(this.all.filter((permission) => permission.kind === kind).map(targetOf))];
  }

  /** Undefined where nobody has said. */
  answerTo(wanted: Permission): boolean | undefined {
    if (this.all.some((given) => this.covers(given, wanted))) return true;
    return this.declined.has(keyOf(wanted)) || this.hasKeptNo(wanted) ? false : undefined;
  }

  hasKeptNo(wanted: Permission): boolean {
    return this.answers.some((answer) => !answer.isAllowed && this.covers(answer, wanted));
  }

  /** Asks one question about those that have no answer yet. They are of one kind. True if all are now allowed. */
  async ask(
    wanted: readonly Permission[],
    { evidence, isOptional }: { evidence: string; isOptional: boolean },
  ): Promise<boolean> {
    const [first, ...others] = wanted.filter((permission) => this.answerTo(permission) === undefined);
    if (first && this.front.confirm) {
      const isAllowed = await this.front.confirm(questionFor([first, ...others], evidence));
      // A question that was cancelled has no answer to keep.
      this.front.signal?.throwIfAborted();
      // A no that the run can live with is kept. Any other ends the run, and the next run asks again.
      if (isAllowed || isOptional) this.keep([first, ...others].map((one) => ({ ...one, isAllowed })));
      else for (const one of [first, ...others]) this.declined.add(keyOf(one));
    }
    return wanted.every((permission) => this.answerTo(permission));
  }

  private covers(given: Permission, wanted: Permission): boolean {
    if (given.kind !== wanted.kind) return false;
    if (given.kind !== 'read' && given.kind !== 'folder') return targetOf(given) === targetOf(wanted);
    return within(path.resolve(this.root, given.target), path.resolve(this.root, targetOf(wanted))) !== undefined;
  }

  private keep(fresh: Answer[]): void {
    this.answers = [...this.answers, ...fresh];
    try {
      writeAtomically(this.store, `${JSON.stringify({ version: 1, answers: this.answers }, null, 2)}\n`);
      fs.rmSync(path.join(path.dirname(this.store), envStoreName), { force: true });
    } catch {
      this.front.onNotice?.(`Your answer could not be saved in ${this.store}, so you will be asked again.`);
    }
  }
}

/** The next run asks again. */
export async function forgetPermissions(root: string): Promise<void> {
  const folder = await folderOf(root);
  for (const name of [storeName, envStoreName]) fs.rmSync(path.join(folder, name), { force: true });
}

async function folderOf(root: string): Promise<string> {
  return path.join(await gitDirectory(root), 'closed-loop');
}

function readAnswers(folder: string): Answer[] {
  // A damaged file allows nothing.
  const answers = objectIn<{ answers?: unknown }>(readText(folder, storeName))?.answers;
  const copy = objectIn<{ copy?: unknown }>(readText(folder, envStoreName))?.copy;
  const onEnvFiles = Object.entries(Object(copy) as object).map(([target, answer]): Answer => ({
    kind: 'read',
    target,
    isAllowed: answer === true,
  }));
  return [...onEnvFiles, ...(Array.isArray(answers) ? answers.filter(isAnswer) : [])];
}

function isAnswer(value: unknown): value is Answer {
  const { kind, target, isAllowed } = Object(value) as Record<string, unknown>;
  const hasTarget = kind === 'network' || kind === 'unconfined' || (typeof target === 'string' && target !== '');
  return kinds.includes(String(kind)) && hasTarget && typeof isAllowed === 'boolean';
}
