import type { Failure } from '../../../failure.js';
import { framesIn, type Frame } from '../../../locate/trace.js';

/** What an error says of one name. */
export interface Complaint {
  /** `hollow` is a member that was asked of nothing, so the fault lies before its dot. */
  kind: 'unbound' | 'member' | 'keyword' | 'key' | 'export' | 'module' | 'unused' | 'hollow';
  name: string;
  /** The type, module or function that lacks it. */
  owner?: string;
  /** The name that the tool suggests. */
  hint?: string;
  /** Where to look for it, the likeliest first. */
  frames: Frame[];
}

/** NAME and OWNER stand for what is read, and Q for any quote. A line counts for the first kind that matches it. */
const wordings: [Complaint['kind'], string[]][] = [
  ['hollow', ['QNoneTypeQ object has no attribute QNAMEQ', 'of (?:undefined|null) \\((?:reading|setting) QNAMEQ']],
  [
    'export',
    [
      'cannot import name QNAMEQ from (?:partially initialized module )?QOWNERQ',
      'module QOWNERQ does not provide an export named QNAMEQ',
      'Named export QNAMEQ not found',
      'Module Q"OWNER"Q declares QNAMEQ locally',
      'Q"OWNER"Q has no exported member (?:named )?QNAMEQ',
      'unresolved import QOWNER::NAMEQ',
    ],
  ],
  [
    'module',
    [
      'No module named Q(?:OWNER\\.)?NAMEQ',
      '(?:Cannot find module|Failed to (?:load url|resolve import)) Q?(?:OWNER[/\\\\])?(?<name>[\\w-]+)',
    ],
  ],
  ['keyword', ['OWNER\\(\\) got an unexpected keyword argument QNAMEQ', 'QNAMEQ is an invalid keyword argument']],
  ['key', ['KeyError[:(] ?QNAMEQ']],
  [
    'member',
    [
      'QOWNERQ (?:object )?has no attribute QNAMEQ',
      'NAME\\)?(?:\\(\\.\\.\\.\\))? is not (?:a function|a constructor|iterable)',
      'Property QNAMEQ does not exist on type QOWNERQ',
      'QNAMEQ does not exist in type QOWNERQ',
      'undefined \\(type \\*?OWNER has no field or method NAME',
      'undefined: OWNER\\.NAME',
      'name NAME not exported by package OWNER',
      'unknown field NAME in struct literal of type OWNER',
      'no (?:method|field|(?:variant|function) or associated item|associated item|variant)(?: named)? QNAMEQ (?:found for|on) [\\w ]+ Q&?(?:mut )?OWNER[<`]',
      'QOWNERQ (?:has no|does not have a) field named QNAMEQ',
      'cannot find [\\w ,]+ QNAMEQ in (?:module|crate) QOWNERQ',
    ],
  ],
  [
    'unbound',
    [
      'name QNAMEQ is not defined',
      '(?:local|free) variable QNAMEQ',
      'NAME is not defined',
      'Export QNAMEQ is not defined',
      '(?:Cannot find name|shorthand property) QNAMEQ',
      'undefined: NAME',
      'cannot find [\\w ,]+ QNAMEQ in this scope',
      'use of (?:undeclared|unresolved) [\\w ]+ QNAMEQ',
    ],
  ],
  ['unused', ['(?<name>"[^"]+") imported (?:as \\w+ )?and not used']],
];
const patterns = wordings.flatMap(([kind, texts]) =>
  texts.map((text) => {
    const pattern = text
      .replaceAll('Q', '(?:\\\\?[\'"`])')
      .replace('NAME', '(?<![\\p{L}\\d_$#])(?<name>[\\p{L}_$#][\\p{L}\\d_$]*)')
      .replace('OWNER', '(?<owner>[^\\s\'"`]+?)');
    return { kind, pattern: new RegExp(pattern, 'u') };
  }),
);
const hintPattern = /(?:Did you mean:?(?: to write)? ['"]|but does have (?:field |method )?|but have )([\w$]+)/;
/** A longer line is data, and the patterns are slow on it. */
const longestLine = 400;
/** Later ones mostly follow from the first, and are read once it is mended. */
const mostComplaints = 4;

/** Each once, in the order of the failures. */
export function complaintsIn(
  failures: readonly Failure[],
  files: readonly string[],
  most = mostComplaints,
): Complaint[] {
  const complaints = new Map<string, Complaint>();
  for (const failure of failures) {
    const lines = failure.text.split('\n').map((line) => line.slice(0, longestLine));
    for (const [index, line] of lines.entries()) {
      const { kind, pattern } = patterns.find((one) => one.pattern.test(line)) ?? {};
      const { name, owner } = pattern?.exec(line)?.groups ?? {};
      if (!kind || !name || complaints.has(`${kind} ${name}`)) continue;
      // A compiler gives each error its own place, on its line or the next.
      const own = framesIn(lines.slice(index, index + 2).join('\n'), files, failure.frames[0]?.path).slice(0, 1);
      const frames = [...own.filter(({ path }) => !path.endsWith('.py')), ...failure.frames];
      complaints.set(`${kind} ${name}`, { kind, name, owner, hint: hintPattern.exec(line)?.[1], frames });
    }
  }
  return [...complaints.values()].slice(0, most);
}
