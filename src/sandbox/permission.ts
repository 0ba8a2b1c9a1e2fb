import fs from 'node:fs';
import path from 'node:path';
import { objectIn, readText } from '../runners/folder.js';
import { gitDirectory } from '../workspace/git.js';
import { within } from '../workspace/paths.js';
import type { Remedy } from '../workspace/remedy.js';
import { writeAtomically } from '../workspace/small-file.js';

/**
 * One thing that a person lets the tests reach beyond the sandbox. `target` is a path for `read` and `folder`, and a
 * loopback port or a socket's path for `service`.
 */
export type Permission =
  { kind: 'read' | 'service' | 'folder'; target: string } | { kind: 'network' | 'unconfined'; target?: never };

/** Ready for a person to read. Both parts are plain text. */
export interface PermissionQuestion {
  title: string;
  detail: string;
}

/** How a front gives permissions. With neither, the answer is no. */
export interface PermissionFront {
  /** Given by flags, for this run alone. Paths are absolute. */
  granted?: readonly Permission[];
  confirm?(question: PermissionQuestion): Promise<boolean>;
}

type Answer = Permission & { isAllowed: boolean };

const storeName = 'permissions.json';
/** Version 1 of the answers, which were about `.env` files alone. */
const envStoreName = 'env-files.json';
const unread = 'Code that nobody has read will run in the sandbox';

const consequences: Record<Permission['kind'], string> = {
  read: `The tests may need that. But ${unread.toLowerCase()}, and will see the keys and addresses there.`,
  service: `${unread}, and can change or delete whatever that service holds. Say yes only if it holds test data.`,
  network: `${unread}, and can reach the internet and every service on this machine and its network.`,
  folder: `${unread}, and can change or delete everything in that folder.`,
  unconfined: `This system cannot confine it. ${unread} with all your rights, and can change or delete your files.`,
};

/** What a person has allowed in one repository. The answers lie under git's directory, where no commit can put one. */
export class Permissions {
  /** A no that holds for this sandbox alone. */
  private readonly declined = new Set<string>();
  private answers: Answer[];

  constructor(
    private readonly root: string,
    /** The file of answers. */
    readonly store: string,
    private readonly front: PermissionFront & { signal?: AbortSignal; onNotice?(message: string): void },
  ) {
    this.answers = readAnswers(path.dirname(store));
  }

  /** All that is allowed now. */
  get all(): Permission[] {
    return [...(this.front.granted ?? []), ...this.answers.filter((answer) => answer.isAllowed)];
  }

  targetsOf(kind: Permission['kind']): string[] {
    return [...new Set(this.all.flatMap((one) => (one.kind === kind && one.target ? one.target : [])))];
  }

  /** Undefined where nobody has said. */
  answerTo(wanted: Permission): boolean | undefined {
    if (this.all.some((given) => this.covers(given, wanted))) return true;
    return this.declined.has(actionOf(wanted)) || this.hasKeptNo(wanted) ? false : undefined;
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
      const title = `Let the tests ${[actionOf(first), ...others.map(({ target }) => target)].join(', ')}?`;
      const detail = [evidence, consequences[first.kind], 'A yes is kept for this repository.'].join('\n\n');
      const isAllowed = await this.front.confirm({ title, detail });
      // A question that was cancelled has no answer to keep.
      this.front.signal?.throwIfAborted();
      // A no that the run can live with is kept. Any other ends the run, and the next run asks again.
      if (isAllowed || isOptional) this.keep([first, ...others].map((one) => ({ ...one, isAllowed })));
      else for (const one of [first, ...others]) this.declined.add(actionOf(one));
    }
    return wanted.every((permission) => this.answerTo(permission));
  }

  private covers(given: Permission, wanted: Permission): boolean {
    if (given.kind !== wanted.kind) return false;
    if (given.kind !== 'read' && given.kind !== 'folder') return given.target === wanted.target;
    return within(path.resolve(this.root, given.target), path.resolve(this.root, wanted.target ?? '')) !== undefined;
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
  const folder = path.dirname(await storeOf(root));
  for (const name of [storeName, envStoreName]) fs.rmSync(path.join(folder, name), { force: true });
}

export async function storeOf(root: string): Promise<string> {
  return path.join(await gitDirectory(root), 'closed-loop', storeName);
}

/** Completes "the tests may …", differently for each permission. */
export function actionOf({ kind, target = '' }: Permission): string {
  return {
    read: `read ${target}`,
    service: `reach the service at ${addressOf(target)}`,
    network: 'use the network',
    folder: `write in ${target}`,
    unconfined: 'run code that is not confined',
  }[kind];
}

/** `goal` says what the permission is for. */
export function remedyFor({ kind, target = '' }: Permission, goal: string): Remedy {
  return { goal, control: `allow-${kind}`, value: target, isAsked: true };
}

/** Whether a service's target is a loopback port. Any other is a socket's path. */
export function isPort(target: string): boolean {
  return /^\d+$/.test(target);
}

export function addressOf(service: string): string {
  return isPort(service) ? `localhost:${service}` : service;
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
  return Object.hasOwn(consequences, String(kind)) && hasTarget && typeof isAllowed === 'boolean';
}
