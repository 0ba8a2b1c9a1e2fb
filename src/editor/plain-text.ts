/** Notifications render `[text](command:…)` as a link. A zero-width space keeps it text. */
export function inert(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Quick picks and the status bar render `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

export function firstLine(text: string | undefined): string {
  return text?.trimStart().split('\n', 1)[0]?.slice(0, 200) ?? '';
}
