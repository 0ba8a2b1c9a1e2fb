import { indentOf, indentWidth, type CodeLine } from '../../../patch/code-lines.js';
import type { Suspect } from '../../locate/suspect.js';

/** Code that is hidden, for the model to type again. */
export interface Blank {
  suspect: Suspect;
  line: CodeLine;
  /**
   * `line` is the end of one line, `block` a statement with its body, and `rest` all that follows in the function.
   * `opening` is a block that the model types only if it would start it with another word.
   */
  hides: 'line' | 'opening' | 'block' | 'rest';
  /** How the line starts. With a line end in it, it is the whole line, and the model is not asked. */
  lead: string;
  temperature: number;
  /** The pass over the suspect in which its turn comes. */
  pass: number;
  /** How likely the model found the lead. It is 1 for one that the code has. */
  chance: number;
}

const leads = [
  /^for \(?(?:(?:const|let|var) )?[\w, ()[\]]+? ?(?:\b(?:in|of)\b|:?=)/,
  /^(?:\} ?)?(?:else if|if|elif|while|for|return|yield|case)\b/,
  // An assignment up to its sign, and on to the arrow if it is of a function.
  /^(?:export |pub )?(?:(?:const|let|var|static|mut) )*[\w.$]+(?:, ?[\w$]+)*(?::[^=]+)? ?:?=(?![=>])(?: ?(?:async )?\(?[\w, ]*\)? =>)?/,
  /^(?:export )?function \w+\(.*?\) \{/,
];

/** The keyword or the names that the line binds: with them the model writes the same kind of statement. */
export function leadOf(line: CodeLine): string {
  const code = line.text.trimStart();
  const found = leads.map((lead) => lead.exec(code)?.[0]).find(Boolean) ?? '';
  return found.length < line.text.trim().length - 1 ? found : '';
}

export function hiddenLines({ suspect: { file, definition }, line, hides }: Blank): string[] {
  if (hides === 'line') return [line.text];
  const lines = file.lines.slice(line.row, definition.endRow + 1);
  const hidden = lines.slice(0, endOfTyping([...lines, ''], indentOf(line.text), hides));
  return hidden.slice(0, 1 + hidden.findLastIndex((text) => text.trim() !== ''));
}

/** The number of lines that make up the hidden code, once a later line shows that it has ended. */
export function endOfTyping(lines: string[], indent: string, hides: Blank['hides']): number | undefined {
  const isStatement = hides !== 'rest';
  if (isStatement && lines.length > 1 && !/[:{([,\\]\s*$/.test(lines[0] ?? '')) return 1;
  const end = lines.findIndex((line, index) => {
    const isTyped = index < lines.length - 1 || /\S\s*\w|\S{5}|^\s*\}/.test(line);
    if (index === 0 || !line.trim() || !isTyped) return false;
    const depth = indentWidth(line) - indentWidth(indent);
    return depth < 0 || (isStatement && depth === 0 && !/^\s*([)\]}]|else\b|elif\b|except\b|finally\b)/.test(line));
  });
  return end < 0 ? undefined : end;
}
