import type { CodeBlock } from './code-blocks.js';

/** Some lines as a reply quotes them, and as it wants them. */
export interface Edit {
  /** The text that may name its file. */
  label: string;
  before: string[];
  after: string[];
}

const searchBlock = /^ *[<-]{3,} ?SEARCH>? *\n([^]*?)^ *={3,} *\n([^]*?)^ *[>+]{3,} ?REPLACE/gm;
/** As git, `diff -u` and the `apply_patch` tool name a file. */
const fileHeader = /^(?:(?:---|\+\+\+) (?:[ab]\/)?|\*{3} Update File: )([^\t]*\.\w+)(?:\t.*)?$/;
const otherHeader = /^(@@|diff --git |index \w+\.\.|\*{3} |(---|\+\+\+) |\\ No newline)/;
/** A file is named within these lines above its block. */
const labelLines = 3;

export function searchAndReplace(before: string, after: string): string {
  return `<<<<<<< SEARCH\n${before}\n=======\n${after}\n>>>>>>> REPLACE`;
}

/** The search and replace blocks of a reply, or else the hunks of its diffs. `blocks` are its fenced ones. */
export function editsIn(reply: string, blocks: readonly CodeBlock[]): Edit[] {
  const text = reply.replaceAll('\r\n', '\n');
  const replacements = [...text.matchAll(searchBlock)].map(({ 1: before = '', 2: after = '', index }) => ({
    label: text.slice(0, index).trimEnd().split('\n').slice(-labelLines).join('\n'),
    before: before.split('\n').slice(0, -1),
    after: after.split('\n').slice(0, -1),
  }));
  if (replacements.length > 0) return replacements;
  const bare = { label: '', info: '', code: text.slice(text.search(/^(@@|--- |\*{3} )|$(?![^])/m)) };
  return (blocks.length > 0 ? blocks : [bare]).filter(isDiff).flatMap(hunksOf);
}

function isDiff({ info, code }: CodeBlock): boolean {
  return /^(u?diff|patch)\b/i.test(info) || /^@@/m.test(code) || (/^-/m.test(code) && /^\+/m.test(code));
}

/** A model's line numbers and counts are wrong more often than not, so only its lines are read. */
function hunksOf({ label: prose, code }: CodeBlock): Edit[] {
  const edits: Edit[] = [];
  let edit: Edit = { label: prose, before: [], after: [] };
  edits.push(edit);
  for (const line of code.split('\n')) {
    if (otherHeader.test(line)) {
      edit = { label: fileHeader.exec(line)?.[1] ?? edit.label, before: [], after: [] };
      edits.push(edit);
      continue;
    }
    // A line of context often lacks its space.
    const content = line.replace(/^[-+ ]/, '');
    if (!line.startsWith('+')) edit.before.push(content);
    if (!line.startsWith('-')) edit.after.push(content);
  }
  return edits.filter(({ before, after }) => before.join('\n') !== after.join('\n'));
}
