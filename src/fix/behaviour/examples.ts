import type { Definition } from '../../patch/outline.js';
import { escapeRegExp } from '../../workspace/text.js';

/** A call that a function's documentation shows, and its result. Both are code, and hold only literals. */
export interface Example {
  args: string;
  result: string;
}

/** What stands between a call and its result: an arrow, `==` or a word, perhaps in a comment or on the next line. */
const leadsTo = String.raw`;?[\s*]*(?:#|//)?[ \t]*(?:={1,3}>?|--?>|[→➞]|(?:should )?returns?:?)[ \t]*`;
const strings = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;
const constants = /\b(true|false|null|undefined|True|False|None)\b|\b\w+\s*[:=]/g;
/** A fraction may be rounded, and the keys of a table may come in any order. */
const inexact = /\d\.\d*[1-9]|\{/;
const commentAbove = /(?:\/\*(?:(?!\/\*|\*\/)[^])*\*\/\s*|(?:^[ \t]*\/\/.*\n)+[ \t]*)$(?![^])/m;
const docstring = /^[ru]?("""|''')[^]*?\1/;
/** More than any comment on one function. */
const mostCharacters = 4000;

/** From a docstring, as a doctest or a line such as `f(1) => 2`, and from the comment above a function. */
export function examplesOf(text: string, { name, start, bodyStart }: Definition): Example[] {
  const above = commentAbove.exec(text.slice(Math.max(0, start - mostCharacters), start))?.[0] ?? '';
  const written = docstring.exec(text.slice(bodyStart, bodyStart + mostCharacters))?.[0];
  // Outside a raw docstring, an example's backslash is written twice.
  const docs = (written?.startsWith('r') ? written : written?.replaceAll('\\\\', '\\')) ?? above;
  const call = String.raw`\b${escapeRegExp(name)}\((.*?)\)`;
  const forms = [String.raw`>>> ${call}[ \t]*\n[ \t]*(.+)`, `${call}${leadsTo}(.+)`];
  return forms
    .flatMap((form) => [...docs.matchAll(new RegExp(form, 'g'))])
    .map(([, args = '', rest = '']) => ({ args, result: rest.replace(/\s+(#|\/\/) .*|\s*("""|\*\/)$/, '').trim() }))
    .filter(({ args, result }) => isLiteral(args) && isLiteral(result) && !inexact.test(result.replace(strings, '')));
}

function isLiteral(code: string): boolean {
  return /^[\s\d.,:[\]{}()-]*$/.test(code.replace(strings, '').replace(constants, ''));
}
