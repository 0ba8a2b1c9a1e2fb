const prefix = String.raw`(?:cd [\w./-]+ && )?(?:\w+=\S* )*(?:(?:npx|bunx|(?:pnpm|yarn)(?: exec)?|(?:uv|poetry|pipenv|pdm|hatch) run) )?`;
const folder = String.raw`(?:\S*[/\\])?`;
const runners = [
  String.raw`pytest|py\.test|jest|mocha|vitest`,
  String.raw`(?:python[\d.]*|py)(?:\.exe)? (?:-m (?:pytest|unittest)|manage\.py test)`,
  String.raw`(?:npm|pnpm|yarn|bun) (?:run )?(?:t|test(?::\S+)?)`,
  String.raw`(?:node|tsx) (?:\S+ )*?--test`,
  String.raw`(?:go|cargo|make|dotnet|deno) test|cargo nextest run`,
  String.raw`(?:mvn|gradle)w?(?:\.cmd|\.bat)? (?:(?:clean|-\S+) )*(?:verify|check|(?:\S*:)?test)`,
];
// The line is run again for each candidate, so one that goes on to do something else is not taken.
const pattern = new RegExp(`^${prefix}${folder}(?:${runners.join('|')})(?: [^;&|<>\`\n]*)?$`);
/** The pattern backtracks, and runs in the extension host. */
const longestLine = 2000;

/** Whether a line typed in a terminal runs tests, and nothing else. */
export function runsTests(commandLine: string): boolean {
  return commandLine.length <= longestLine && !commandLine.includes('$(') && pattern.test(commandLine);
}
