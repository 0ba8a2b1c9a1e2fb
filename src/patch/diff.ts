import { formatPatch as formatFilePatch, structuredPatch } from 'diff';
import type { FileChange } from '../workspace/file-change.js';
import { sameBytes } from './carry-over.js';
import { patchEncodingOf, type PatchEncoding } from './source-text.js';

export interface PatchText {
  text: string;
  /** `Buffer.from(text, encoding)` gives the bytes that `git apply` takes. */
  encoding: PatchEncoding;
}

/** As many as git shows. */
const contextLines = 3;

export function formatPatch(changes: readonly FileChange[]): PatchText {
  const encoding = patchEncodingOf(...changes.flatMap(({ before, after }) => [before, after].filter((side) => !!side)));
  const texts = changes.map(({ path, before, after }) => {
    if (sameBytes(before, after)) return '';
    const [oldName, newName] = [before ? `a/${path}` : '/dev/null', after ? `b/${path}` : '/dev/null'];
    const [oldText = '', newText = ''] = [before?.toString(encoding), after?.toString(encoding)];
    const patch = structuredPatch(oldName, newName, oldText, newText, undefined, undefined, { context: contextLines });
    return formatFilePatch({ ...patch, isGit: true, isCreate: !before, isDelete: !after });
  });
  return { text: texts.join(''), encoding };
}
