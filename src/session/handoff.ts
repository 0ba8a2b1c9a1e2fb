import { loadMask } from '../workspace/secrets.js';
import { lineAt } from '../workspace/text.js';
import { FileFault } from '../workspace/user-error.js';
import type { Project } from './project.js';
import type { CheckResult, Report } from './report.js';
import { describeResult, describeSubject, oneLine } from './report-text.js';
import { editFile, gapAfter } from './text-file.js';

const begin = '<!-- closed-loop:begin -->';
const end = '<!-- closed-loop:end -->';

/** The block holds no time, so an unchanged verdict leaves the note untouched. */
export async function writeHandoff({ root, layout }: Project, report: Report): Promise<void> {
  const open = await withoutSecrets(
    root,
    report.checks.filter(({ status }) => status === 'fail' || status === 'warn'),
  );
  const lines = [
    begin,
    '## Session check',
    '',
    asText(`${report.closed ? 'Closed' : 'Open'}. ${describeResult(report).replace(/^\S+ /, '')}.`),
    asText(describeSubject(report)),
    ...(open.length > 0 ? [''] : []),
    ...open.map(({ status, name, message }) => `- [${status.toUpperCase()}] ${name}: ${asText(message)}`),
    end,
  ];
  editFile(root, layout.handoff, (text = '', eol) => {
    const block = lines.join(eol);
    const span = findBlock(text, layout.handoff);
    if (span) return text.slice(0, span.start) + block + text.slice(span.end);
    return text + gapAfter(text, eol) + block + eol;
  });
}

/** For checks whose words are handed on. That of `tests` quotes a command line, which may set a secret itself. */
export async function withoutSecrets(root: string, checks: CheckResult[]): Promise<CheckResult[]> {
  if (checks.length === 0) return checks;
  const mask = await loadMask(root, process.env, checks.find(({ name }) => name === 'tests')?.message);
  return checks.map((check) => ({ ...check, message: mask(check.message) }));
}

/** Markers that a closed code fence shows as an example are not ours. */
function findBlock(text: string, name: string): { start: number; end: number } | undefined {
  const prose = text.replace(/^(```|~~~)[^]*?^\1/gm, (code) => code.replace(/[^\n]/g, ' '));
  const [first, second] = prose.matchAll(new RegExp(`^(?:${begin}|${end})(?=[ \\t]*$)`, 'gm'));
  if (!first) return undefined;
  if (first[0] === begin && second?.[0] === end) return { start: first.index, end: second.index + end.length };
  const problem = 'this marker has lost its partner, so the block cannot be told from your text. Delete the line.';
  throw new FileFault({ path: name, line: lineAt(text, first.index) }, problem, 'bad-handoff');
}

function asText(text: string): string {
  return oneLine(text).replaceAll('<', '&lt;').replaceAll('](', ']\\(');
}
