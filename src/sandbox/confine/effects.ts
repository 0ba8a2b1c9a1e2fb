import path from 'node:path';
import { isCode, languageOf } from '../../patch/languages.js';
import { type Definition, outline } from '../../patch/outline.js';
import type { FileChange } from '../../workspace/file-change.js';
import { decodeText } from '../../workspace/decode.js';

/** The project as a patched run would see it. */
export interface Sources {
  files: readonly string[];
  read(file: string): Buffer | undefined;
  /** The language families whose runtime has a guard in this sandbox. */
  guarded: readonly string[];
}

/** A function or a top-level statement. */
interface Piece {
  file: string;
  names: string[];
  text: string;
  words: Set<string>;
}

/** Calls that delete, write, spawn or connect, or that hide what they do, by language family. */
const effects: Record<string, RegExp> = {
  go: /\b(?:os\.(?!Getenv|LookupEnv|Args|Exit|Std|Err|Is|ReadFile|ReadDir|Open\b|L?[sS]tat|Getwd|Path|File\w*\b|DirEntry)\w+|ioutil\.(?:Write|Temp)\w+|(?:exec|net|http|sql|syscall|unix|windows|smtp|rpc|tls|plugin|C)\.(?!Status|Method|Header\b|Parse|IP)[A-Za-z]\w*)/,
  rust: /\b(?:fs::(?!read|metadata|File\b)\w+|File::(?:create\w*|options)|OpenOptions|DirBuilder|remove_(?:file|dir\w*)|Command|Tcp\w+|Udp\w+|Unix(?:Stream|Datagram)|libc|extern "C"|reqwest|ureq|hyper|sqlx|diesel|rusqlite|postgres|redis)\b/,
  java: /\b(?:Files\.(?!read|exists|is)\w+|File(?:Writer|OutputStream|Channel|Utils)|RandomAccessFile|PrintWriter|ProcessBuilder|getRuntime|\w*Socket\w*|Http\w+|URL|\w*Connection|DriverManager)\b|\.(?:delete\w*|renameTo|mkdirs?)\(/,
};
/** Go packages of other authors that only judge values. */
const pureGoPackages = /^(github\.com\/(stretchr\/testify|google\/go-cmp)|golang\.org\/x\/(text|exp)|gotest\.tools)/;
const buildScript = /^((GNU)?[Mm]akefile|[Jj]ustfile|build\.rs|.*\.(mk|gradle|bat|cmd))$/;

/**
 * The last layer, for code that neither the system nor a runtime guard confines. Says how the changed code can reach
 * a call that deletes, writes, spawns or connects. Calls are followed by name, so it errs towards a refusal.
 */
export async function findReach(changes: readonly FileChange[], sources: Sources): Promise<string | undefined> {
  for (const change of changes) {
    const family = languageOf(change.path)?.family;
    const isScript = buildScript.test(path.posix.basename(change.path));
    if (!change.after || sources.guarded.includes(family ?? '') || !(isCode(change.path) || isScript)) continue;
    const effect = isScript ? undefined : effects[family ?? ''];
    if (!effect) return `we cannot tell what ${change.path} does`;

    const before = new Set((await piecesOf(change.path, change.before)).map((piece) => piece.text));
    const bytesOf = (file: string): Buffer | null | undefined =>
      (changes.find((one) => one.path === file) ?? { after: sources.read(file) }).after;
    const files = new Set([change.path, ...sources.files.filter((file) => languageOf(file)?.family === family)]);
    const pieces = (await Promise.all([...files].map((file) => piecesOf(file, bytesOf(file))))).flat();
    const changed = pieces.filter((piece) => piece.file === change.path && !before.has(piece.text));
    const ownModules = sources.files
      .filter((file) => path.posix.basename(file) === 'go.mod')
      .flatMap((file) => /^module\s+(\S+)/m.exec(decodeText(sources.read(file) ?? Buffer.alloc(0)))?.[1] ?? []);
    for (const piece of reachedFrom(changed, pieces)) {
      const imports = decodeText(bytesOf(piece.file) ?? Buffer.alloc(0));
      const call = effect.exec(piece.text)?.[0] ?? importedEffect(piece, imports, effect, ownModules);
      if (call) return `the change in ${change.path} can reach ${call} in ${piece.file}`;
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

/** A name that an import gave to something with effects, or to a Go package that we cannot see into. */
function importedEffect(piece: Piece, source: string, effect: RegExp, ownModules: string[]): string | undefined {
  const isUnseen = (name: string): boolean =>
    /^[^/]+\./.test(name) && !pureGoPackages.test(name) && !ownModules.some((own) => name.startsWith(own));
  const goImports = source.matchAll(/^(?:import |\t)(?:([\w.]+) )?"([\w./-]+)"$/gm);
  for (const [, alias, name = ''] of goImports) {
    const own = path.posix.basename(name.replace(/[./]v\d+$/, '')).replace(/^go-|[-.]go$/, '');
    const isRenamed = alias !== undefined && effect.test(`${own}.Remove`);
    if ((isRenamed || isUnseen(name)) && (alias === '.' || piece.words.has(alias ?? own))) return name;
  }
  for (const [line] of source.matchAll(/^\s*(?:pub )?use [^;]*\b(?:fs|process|net)\b[^;]*;/gm)) {
    const names = line.match(/\w+(?=\s*[,;}])|\*/g) ?? [];
    const used = names.find(
      (name) => name === '*' || (!/^(fs|File|self|read\w*)$/.test(name) && piece.words.has(name)),
    );
    if (used) return line.trim().replace(/\s+/g, ' ');
  }
  return undefined;
}

async function piecesOf(file: string, bytes: Buffer | null | undefined): Promise<Piece[]> {
  const source = bytes ? decodeText(bytes) : '';
  const isPiece = ({ kind }: Definition): boolean => kind === 'function' || kind === 'statement';
  return (await outline(file, source)).filter(isPiece).map(({ kind, name, start, end }) => {
    const text = source.slice(start, end);
    // A block of constants binds several names.
    const bound = kind === 'statement' ? (text.match(/\w+(?=[^=\n(]*=)/g) ?? []) : [];
    return { file, names: [name, ...bound].filter(Boolean), text, words: new Set(text.match(/\w+/g)) };
  });
}
