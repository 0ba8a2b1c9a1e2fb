/** Notifications render `[text](command:…)` as a link. A zero-width space keeps it text. */
export function inert(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Quick picks and the status bar render `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

/** More would not fit in a row or in its tooltip. */
const longestLine = 200;

export function firstLine(text: string | undefined): string {
  return text?.trimStart().split('\n', 1)[0]?.slice(0, longestLine) ?? '';
}

/**
 * Joined, the lines give the text. A line ends after a space, or after a separator of a path or a test's id. A file keeps
 * its line number.
 */
export function wrap(text: string, columns: number): string[] {
  const wordOrCharacter = new RegExp(`(?:[^\\s/:_]|:(?=\\d)){1,${columns - 2}}[/:_]{0,2}\\s*|[^]`, 'gu');
  const lines: string[] = [];
  for (const piece of text.match(wordOrCharacter) ?? []) {
    const longer = `${lines.at(-1)}${piece}`;
    if (lines.length > 0 && longer.trimEnd().length <= columns) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  return lines;
}
