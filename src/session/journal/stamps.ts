/** What a title says about when its entry was written. */
export interface Stamp {
  /** As `YYYY-MM-DD`. */
  date?: string;
  /** Such as `session 12` or `day 3`. */
  count?: { word: string; value: string };
  time?: string;
  /** All that it says, as written. Empty for a title that starts no entry. */
  text: string;
  /** The title opens with its date or count, as a sentence that only mentions one does not. */
  leads: boolean;
}

/** A stamp stands near a title's start. Reading on would only cost time. */
const searchedCharacters = 200;
const months = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const inDigits = /(?<!\d)((?:19|20)\d\d)([-/._]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)/;
const month = `(${months.join('|')})[a-z]*\\.?`;
const inWords = new RegExp(
  `\\b(?:(\\d\\d?)(?:st|nd|rd|th)? ${month}|${month} (\\d\\d?)(?:st|nd|rd|th)?),? (20\\d\\d)\\b`,
  'i',
);
const counted = /\b(day|session|entry|iteration)\W{0,3}(?!\d{4}[-/.]\d\d|\d\d?:\d\d)(\w*\d\w*|[a-f]{4}\b)/gi;
/** Dates whose order of day and month, or whose year, is unknown. They start an entry, and order nothing. */
const looseDate = `\\d\\d?[-/.]\\d\\d?[-/.]20\\d\\d|(?:${months.join('|')})(?:[a-z]*[ylhret])?\\.? \\d\\d?(?:st|nd|rd|th)?\\b`;
const stampPattern = new RegExp(
  `${counted.source}|\\b(?:\\d{4}[-/.]\\d\\d[-/.]\\d\\d|${looseDate}|\\d{1,2}:\\d\\d\\b)`,
  'gi',
);
/** "Session: Search page", or a ticket: "US-004 - Search page". */
const named = /^\W*([Ss]ession(?=\s*[:—–-])|SESSION(?=\s*[:—–-])|[A-Z]{1,8}-\d+\b)/;
/** What may stand before a leading stamp: marks, and a word such as a weekday, "API" or "Date:". */
const opening = /^\W*(\w+\W+)?$/;

export function stampOf(title: string): Stamp {
  const start = title.slice(0, searchedCharacters);
  if (!/\d|session/i.test(start)) return { text: '', leads: false };
  const date = dateIn(start);
  const parts = [...start.matchAll(stampPattern)];
  const counts = [...start.matchAll(counted)];
  const [, word, value] = counts.find((each) => /^session/i.test(each[0])) ?? counts[0] ?? [];
  const name = named.exec(start)?.[1];
  const first = inWords.exec(start)?.index === 0 ? 0 : parts[0]?.index;
  const written = parts
    .slice(0, 2)
    .map(([part]) => part)
    .join(' ');
  return {
    date,
    count: word && value ? { word: word.toLowerCase(), value: value.toLowerCase() } : undefined,
    time: /(?<![\d:])\d{1,2}:\d\d/.exec(start)?.[0].padStart(5, '0'),
    text: (written || (date ?? name ?? '')).toLowerCase(),
    leads: /^session$/i.test(name ?? '') || (first !== undefined && opening.test(start.slice(0, first))),
  };
}

/** Positive if `a` is later by its date, day, time or number; zero where the two do not tell. */
export function compareStamps(a: Stamp, b: Stamp): number {
  const keysOf = ({ date, count, time }: Stamp): (string | undefined)[] => {
    const number = /^\d{1,3}$/.exec(count?.value ?? '')?.[0].padStart(3, '0');
    return [date, count?.word === 'day' ? number : undefined, time, number];
  };
  const [first, second] = [keysOf(a), keysOf(b)];
  const index = first.findIndex((key, each) => key && second[each] && key !== second[each]);
  if (index < 0) return 0;
  return (first[index] ?? '') > (second[index] ?? '') ? 1 : -1;
}

/** As `YYYY-MM-DD`. */
export function dateIn(text: string): string | undefined {
  const digits = inDigits.exec(text);
  if (digits) return `${digits[1]}-${digits[3]}-${digits[4]}`;
  const words = inWords.exec(text);
  if (!words) return undefined;
  const number = months.indexOf((words[2] ?? words[3] ?? '').toLowerCase()) + 1;
  return [words[5], `${number}`.padStart(2, '0'), (words[1] ?? words[4])?.padStart(2, '0')].join('-');
}
