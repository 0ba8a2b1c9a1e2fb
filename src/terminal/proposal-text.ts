import type { FixResult, Proposal } from '../fix/result.js';
import { describeProposal } from '../fix/review-text.js';
import { firstOf } from '../workspace/wording.js';
import { inert, type Paint, type Style } from './text.js';

/** A long list of tests must not scroll the diff away. */
const maxSectionLines = 12;
const lineStyles: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan', '\\': 'dim' };

export function formatDiff(patch: string, paint: Paint): string {
  let inHunk = false;
  const lines = inert(patch)
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => {
      // Within a hunk, a removed line may begin just as a file's header does.
      inHunk = line.startsWith('@@') || (inHunk && !line.startsWith('diff '));
      const style = inHunk ? lineStyles[line.charAt(0)] : 'bold';
      return style ? paint(style, line) : line;
    });
  return `${lines.join('\n')}\n`;
}

export function formatSections(proposal: Proposal, result: FixResult, paint: Paint): string {
  return describeProposal(proposal, result)
    .map(({ title, lines }) => {
      // A note may be the one reason not to apply the patch, so all of them show.
      const isNotes = title === 'Notes';
      const shown = isNotes ? lines : firstOf(lines, maxSectionLines);
      const body = inert(shown.join('\n')).replace(/^/gm, '  ');
      return `${paint('bold', title)}\n${isNotes ? paint('yellow', body) : body}\n`;
    })
    .join('');
}
