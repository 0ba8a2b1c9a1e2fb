/** What the stable API tells of a tab. */
interface Tab {
  label: string;
  input: unknown;
}

interface Input {
  uri?: { scheme: string };
  modified?: { scheme: string };
  /** Of a multi-file diff. It is proposed API, which an editor may lack. */
  textDiffs?: { modified: { scheme: string } }[];
}

/** The scheme of what a tab shows. `diffTitles` has it for the multi-file diffs that we opened, by their titles. */
export function schemeOfTab({ label, input }: Tab, diffTitles: ReadonlyMap<string, string>): string | undefined {
  const { uri, modified, textDiffs } = (input ?? {}) as Input;
  // The editor adds the number of files to a title, in the user's language.
  const byTitle = (): string | undefined => [...diffTitles].find(([title]) => label.includes(title))?.[1];
  return (uri ?? modified ?? textDiffs?.[0]?.modified)?.scheme ?? byTitle();
}

/**
 * Whether this is the title of another's walkthrough, such as "Walkthrough: Setup". The API tells nothing else of such
 * a tab, and ours may be titled only "Welcome". Chinese and Japanese have a colon of their own.
 */
export function namesOtherWalkthrough(label: string): boolean {
  return /[:：]/.test(label) && !label.includes('Closed Loop');
}
