import { stampOf, type Stamp } from './stamps.js';

/** A line that may start an entry. */
export interface Title {
  /** Markdown's six levels, and below them the ways of plain text. */
  depth: number;
  text: string;
  stamp: Stamp;
  offset: number;
  line: number;
}

export const depths = { heading: 6, banner: 7, bold: 8, bare: 9 };

const rule = /^\s*([-=*_#~─━═])\1{2,}\s*$/;
const fenceMarks = /^ {0,3}(`{3,}(?!.*`)|~{3,}(?!~*\s*\S.*~)|<!--(?!.*-->))/;
const hashes = /^ {0,3}(#{1,6})[ \t]+(.*)/;
const banner = /^(?:[-=*#─━═]{2,}(?<!^\*\*) +(.*\w.*?) +[-=*#─━═]{2,}|\[([^\]]*\w[^\]]*)\])\s*$/;
const listed = /^\s*(?:[-+*•>|]\s|\d{1,3}[.)]\s|[|>])/;
const field = /^\W*[\w ]+:\W/;
/** A `Date:` line so near below a title belongs to it. */
const dateWithinLines = 2;
/** No title is longer, and some patterns take quadratic time. */
const longestLine = 400;

/** Only these lines are looked at, since parsing years of entries to judge one would take seconds. */
export function titlesOf(text: string): Title[] {
  const titles: Title[] = [];
  const lines = text.split('\n');
  let [fence, offset] = ['', 0];
  lines.forEach((line, index) => {
    const marks = fenceMarks.exec(line)?.[1];
    if (fence) {
      if (fence === '<!--' ? line.includes('-->') : marks?.startsWith(fence)) fence = '';
    } else if (marks) {
      fence = marks;
    } else if (line) {
      const title = readTitle(line.slice(0, longestLine), lines[index - 1] ?? '', lines[index + 1] ?? '');
      const last = titles.at(-1);
      if (title && last && index - last.line < dateWithinLines && /^\W*date\b/i.test(title.text)) {
        if (!last.stamp.text) last.stamp = { ...title.stamp, leads: false };
      } else if (title) titles.push({ ...title, offset, line: index + 1 });
    }
    offset += line.length + 1;
  });
  return titles;
}

function readTitle(line: string, above: string, below: string): Omit<Title, 'offset' | 'line'> | undefined {
  const heading = hashes.exec(line);
  if (heading) return titled(heading[1]?.length ?? 1, heading[2] ?? '');
  if (listed.test(line) || rule.test(line)) return undefined;
  const isBoxed = rule.test(above) && rule.test(below);
  if (/^\s/.test(line) && !isBoxed) return undefined;
  const framed = banner.exec(line);
  if (framed ?? isBoxed) return titled(depths.banner, framed?.[1] ?? framed?.[2] ?? line);
  if (!above.trim() && /^(={3,}|-{3,})\s*$/.test(below) && !field.test(line))
    return titled(below.startsWith('=') ? 1 : 2, line);
  // Any other line is a title only by its stamp, and only where it does not continue the line above.
  const opensParagraph = !above.trim() || rule.test(above) || hashes.test(above);
  if (!opensParagraph && !/^\W{0,2}\d{4}-\d\d-\d\d/.test(line)) return undefined;
  const title = titled(line.startsWith('**') ? depths.bold : depths.bare, line);
  if (!title.stamp.leads) return undefined;
  return /^={3}/.test(above) ? { ...title, depth: depths.banner } : title;
}

function titled(depth: number, text: string): Omit<Title, 'offset' | 'line'> {
  return { depth, text: text.trim(), stamp: stampOf(text) };
}
