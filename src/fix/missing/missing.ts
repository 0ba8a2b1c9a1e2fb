import { posix } from 'node:path';
import { listSome } from '../../workspace/wording.js';
import type { SourceFile } from '../codebase.js';
import type { Failure } from '../failure.js';
import type { Frame } from '../locate/trace.js';
import { identifiersOf } from '../words.js';

/** Something that the tests need and that nobody has written yet, and where it goes. */
export interface Missing {
  /** A `name` is a constant, or anything whose use does not tell. Of a `file`, nothing more is known. */
  kind: 'function' | 'class' | 'method' | 'field' | 'name' | 'file';
  /** Empty for a file. */
  name: string;
  /** The type whose member it is. */
  owner?: string;
  /** The file that declares the owner, where a member may go into another. */
  ownerPath?: string;
  /** An empty stand-in where the file is new. */
  file: SourceFile;
  isNewFile: boolean;
  /** The module that it is asked of, which has to export it: `file`, or one that hands it on. */
  via?: string;
  /** It is the whole module, or its default export. */
  isDefault?: boolean;
  /** The owner has the name already, with other parameters. */
  isOverload?: boolean;
  /** Another file would do too, and `file` is only the likeliest. */
  mayMove?: boolean;
  /** No edit of the code that is there could do without it. */
  isSure: boolean;
  /** The rows that use it, and those that import it. */
  uses: Frame[];
}

/** More than other lists name, as each is work that the reader may have to do. */
const mostNamed = 6;

export function symbolOf({ owner, name }: Pick<Missing, 'owner' | 'name'>): string {
  return owner && name ? `${owner}.${name}` : name;
}

/** Such as "the method `Basket.total`". */
export function nounOf(missing: Missing): string {
  const { kind, file, isOverload } = missing;
  const symbol = `\`${symbolOf(missing)}\``;
  if (kind === 'file') return `the file ${file.path}`;
  if (isOverload) return `a version of ${symbol} for the test's arguments`;
  if (kind === 'name' || kind === 'field') return symbol;
  const isType = kind === 'class' && /^(go|rust)$/.test(file.language?.family ?? '');
  return `the ${isType ? 'type' : kind} ${symbol}`;
}

/** What has to be created and where, as a clause: "the function `postage` in the new file shop/shipping.py". */
export function describeMissing(missing: readonly Missing[]): string {
  const clauses = byFile(missing).map((own) => {
    const [{ file, isNewFile }] = own;
    const nouns = own.filter(({ name }) => name).map(nounOf);
    const relay = own.find(({ via }) => via && via !== file.path)?.via;
    const place = `${isNewFile ? 'the new file ' : ''}${file.path}${relay ? `, exported by ${relay}` : ''}`;
    return nouns.length > 0 ? `${listSome(nouns, mostNamed)} in ${place}` : place;
  });
  return clauses.length > mostNamed ? listSome(clauses, mostNamed) : clauses.join(', and ');
}

/** Whether each failure is for want of something that is surely missing. What keeps tests from loading shows only the first. */
export function explainsAll(missing: readonly Missing[], failures: readonly Failure[]): boolean {
  const words = missing
    .filter(({ isSure }) => isSure)
    .flatMap(({ name, file, isNewFile }) => (isNewFile ? [name, posix.parse(file.path).name] : name));
  return (
    words.length > 0 && failures.every(({ name, text }) => !name || words.some((word) => identifiersOf(text).has(word)))
  );
}

export function byFile(missing: readonly Missing[]): [Missing, ...Missing[]][] {
  const groups = new Map<string, [Missing, ...Missing[]]>();
  for (const one of missing) groups.set(one.file.path, [...(groups.get(one.file.path) ?? []), one]);
  return [...groups.values()];
}
