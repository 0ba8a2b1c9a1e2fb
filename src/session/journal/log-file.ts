import type { EntrySource } from './entry.js';
import type { FieldFinder } from './fields.js';

interface Heading {
  depth: number;
  text: string;
  offset: number;
  line: number;
}

/** A date line stands right under its heading, and a stamp near a heading's start. Reading on would only cost time. */
const searched = { bodyCharacters: 400, headingCharacters: 200 };
/** A fence, a heading with hashes, a comment that stays open, an underlined heading, or a comment's end. */
const structure =
  /^ {0,3}(?:(`{3,}(?!.*`)|~{3,})|(#{1,6})[ \t]+(.*)|(<!--)(?!.*-->)|([^\s*|>-].*)\n(={3,}|-{3,})$)|(-->)[ \t]*$/gm;
const months = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const stampPattern =
  /\b(?:day|session|entry)\W{0,3}(?:\w*\d\w*|[a-f]{4}\b)|\b\d{4}[-/.]\d\d[-/.]\d\d|\b\d{1,2}:\d\d\b/gi;

/**
 * The entries of a file that holds many, in the file's order; none if it has no heading that starts one.
 * Only heading lines are looked at, since parsing years of entries to judge one would take seconds.
 */
export function splitLog(path: string, text: string, findField: FieldFinder): EntrySource[] {
  const headings = headingsOf(text);
  const stamped = headings.filter((heading) => stampOf(heading.text));
  const levels = [1, 2, 3, 4, 5, 6].map((depth) => stamped.filter((heading) => heading.depth === depth));
  const [top = [], below = []] = levels.filter((level) => level.length > 0);
  // A date above several sessions only groups them.
  const groups =
    below.length > 1 &&
    below.every((heading) => /^\W*session\b/i.test(heading.text)) &&
    !top.some((heading) => /session/i.test(heading.text));
  // Without stamps, each second-level heading starts an entry, unless those are the fields of a single one.
  const second = top.length > 0 ? [] : headings.filter((heading) => heading.depth === 2);
  const titled = second.some((heading) => findField(heading.text)) ? [] : second;
  const starts = groups ? below : [...top, ...titled];
  return starts.map((heading, index) => {
    const body = text.slice(heading.offset, starts[index + 1]?.offset);
    const stamp = stampOf(heading.text) || heading.text.toLowerCase();
    const id = /\bsession\W{0,3}(\w*\d\w*|[a-f]{4}\b)/i.exec(heading.text)?.[1] ?? stamp;
    const group = groups
      ? top.findLast((each) => each.offset < heading.offset)?.text
      : /^\W*date\b.*/im.exec(body.slice(0, searched.bodyCharacters))?.[0];
    const date = dateIn(heading.text) ?? dateIn(group ?? '');
    return {
      path,
      line: heading.line,
      id: id.toLowerCase(),
      date,
      part: { heading: heading.text, text: body, stamp, repeat: 1 },
    };
  });
}

/** Positive if `a` is later by its date, day, time or number; zero where the headings do not tell. */
export function compareStamps(a: EntrySource, b: EntrySource): number {
  const keysOf = ({ date, part, id }: EntrySource): (string | undefined)[] => [
    date,
    /\bday (\d+)/.exec(part?.stamp ?? '')?.[1]?.padStart(9, '0'),
    /\b\d{1,2}:\d\d/.exec(part?.heading ?? '')?.[0].padStart(5, '0'),
    /^\d{1,3}$/.exec(id)?.[0].padStart(3, '0'),
  ];
  const [first, second] = [keysOf(a), keysOf(b)];
  const index = first.findIndex((key, each) => key && second[each] && key !== second[each]);
  if (index < 0) return 0;
  return (first[index] ?? '') > (second[index] ?? '') ? 1 : -1;
}

/** As `YYYY-MM-DD`. */
export function dateIn(text: string): string | undefined {
  const digits = /(?<!\d)((?:19|20)\d\d)([-/._]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)/.exec(text);
  if (digits) return `${digits[1]}-${digits[3]}-${digits[4]}`;
  const words = /\b(?:(\d\d?) ([a-z]{3})[a-z]*|([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?),? (20\d\d)\b/i.exec(text);
  const month = months.indexOf((words?.[2] ?? words?.[3] ?? '').toLowerCase()) + 1;
  return words && month > 0
    ? [words[5], `${month}`.padStart(2, '0'), (words[1] ?? words[4])?.padStart(2, '0')].join('-')
    : undefined;
}

function stampOf(heading: string): string {
  const start = heading.slice(0, searched.headingCharacters);
  const parts = start.match(stampPattern) ?? [dateIn(start) ?? ''];
  return parts.slice(0, 2).join(' ').toLowerCase();
}

function headingsOf(text: string): Heading[] {
  const headings: Heading[] = [];
  let fence = '';
  let [line, counted] = [1, 0];
  for (const match of text.matchAll(structure)) {
    const [, marks, hashes, title, comment, underlined, underline, commentEnd] = match;
    if (fence) {
      if ((marks ?? commentEnd)?.startsWith(fence)) fence = '';
    } else if (marks ?? comment) {
      fence = marks ?? '-->';
    } else if (!commentEnd && !/^[\w ]+: /.test(underlined ?? '')) {
      for (let at = text.indexOf('\n', counted); at >= 0 && at < match.index; at = text.indexOf('\n', at + 1)) line++;
      counted = match.index;
      const depth = hashes?.length ?? (underline?.startsWith('=') ? 1 : 2);
      headings.push({ depth, text: (title ?? underlined ?? '').trim(), offset: match.index, line });
    }
  }
  return headings;
}
