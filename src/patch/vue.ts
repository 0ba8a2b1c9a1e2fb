import { languageOf, type Language } from './languages.js';

const script = /(<script\b(?:[^>"']|"[^"]*"|'[^']*')*>)([^]*?)<\/script>/g;
const foreign = /<style\b[^]*?<\/style>|<!--[^]*?-->/g;
/** What a template computes: between braces, or as the value of a directive. A slot's value is a pattern. */
const expression = /\{\{([^]*?)\}\}|(?<=\s(?:[:@]|v-(?!slot))[\w:.[\]-]*)="([^"]+)"/g;

export function isVueFile(file: string): boolean {
  return file.endsWith('.vue');
}

/** What parses a file, or the code of a component. */
export function grammarOf(file: string): Language | undefined {
  return languageOf(isVueFile(file) ? `${file}.ts` : file);
}

/** A single-file component as TypeScript: its scripts and its template's expressions, each at the offset that it has. */
export function codeOfVue(text: string): string {
  const blank = (part: string): string => part.replace(/[^\n]/g, ' ');
  const code = blank(text).split('');
  const put = (at: number, part: string): void => part.split('').forEach((unit, index) => (code[at + index] = unit));
  for (const { index, 1: tag = '', 2: body = '' } of text.matchAll(script)) put(index + tag.length - 1, `;${body};`);
  for (const { index, 1: shown, 2: bound } of text.replace(script, blank).replace(foreign, blank).matchAll(expression))
    put(index, `;(${(shown ?? bound ?? '').replace(/(?<=^[\w\s(),]+) of /, ' in ')})`);
  return code.join('');
}
