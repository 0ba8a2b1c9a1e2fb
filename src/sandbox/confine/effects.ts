import path from 'node:path';
import { isCode, languageOf } from '../../patch/languages.js';
import { type Definition, outline } from '../../patch/outline.js';
import type { SourceFiles } from '../../runners/ecosystem.js';
import { ecosystemOf } from '../../runners/ecosystems.js';
import { decodeText } from '../../workspace/decode.js';
import type { FileChange } from '../../workspace/file-change.js';

/** A function or a top-level statement. */
interface Piece {
  file: string;
  names: string[];
  text: string;
  words: Set<string>;
}

const buildScript = /^((GNU)?[Mm]akefile|[Jj]ustfile|build\.rs|pom\.xml|(mvn|gradle)w|.*\.(mk|gradle|bat|cmd))$/;

/**
 * The last layer, for code that neither the system nor a runtime guard confines. Says how the changed code can reach
 * a call that deletes, writes, spawns or connects. Calls are followed by name, so it errs towards a refusal.
 * `guarded` names the ecosystems whose runtime has a guard in this sandbox.
 */
export async function findEffect(
  changes: readonly FileChange[],
  sources: SourceFiles,
  guarded: readonly string[],
): Promise<string | undefined> {
  const textOf = (file: string): string => {
    const change = changes.find((one) => one.path === file);
    return decodeText((change ? change.after : sources.read(file)) ?? Buffer.alloc(0));
  };
  for (const change of changes) {
    const ecosystem = ecosystemOf(change.path);
    const isScript = buildScript.test(path.posix.basename(change.path));
    const canRun = change.after && (ecosystem || isScript || isCode(change.path));
    if (!canRun || guarded.includes(ecosystem?.name ?? '')) continue;
    if (isScript || !ecosystem?.effects || !languageOf(change.path)) return `we cannot tell what ${change.path} does`;

    const before = await piecesOf(change.path, decodeText(change.before ?? Buffer.alloc(0)));
    const files = new Set([change.path, ...sources.files.filter((file) => ecosystem.sources.test(file))]);
    const pieces = (await Promise.all([...files].map((file) => piecesOf(file, textOf(file))))).flat();
    const changed = pieces.filter(({ file, text }) => file === change.path && !before.some((old) => old.text === text));
    const { calls, imported } = ecosystem.effects;
    for (const { file, text, words } of reachedFrom(changed, pieces)) {
      const call = calls.exec(text)?.[0] ?? imported?.(words, textOf(file), sources);
      if (call) return `the change in ${change.path} can reach ${call} in ${file}`;
    }
  }
  return undefined;
}

/** A changed value flows up to the callers too, and from them into whatever they call. */
function reachedFrom(changed: Piece[], pieces: Piece[]): Set<Piece> {
  const uses = (user: Piece, used: Piece): boolean => used.names.some((name) => user.words.has(name));
  // A set also visits what is added to it during the loop.
  const reached = new Set(changed);
  for (const piece of reached) for (const other of pieces) if (uses(other, piece)) reached.add(other);
  for (const piece of reached) for (const other of pieces) if (uses(piece, other)) reached.add(other);
  return reached;
}

async function piecesOf(file: string, source: string): Promise<Piece[]> {
  const isPiece = ({ kind }: Definition): boolean => kind === 'function' || kind === 'statement';
  return (await outline(file, source)).filter(isPiece).map(({ kind, name, start, end }) => {
    const text = source.slice(start, end);
    // A block of constants binds several names.
    const bound = kind === 'statement' ? (text.match(/\w+(?=[^=\n(]*=)/g) ?? []) : [];
    return { file, names: [name, ...bound].filter(Boolean), text, words: new Set(text.match(/\w+/g)) };
  });
}
