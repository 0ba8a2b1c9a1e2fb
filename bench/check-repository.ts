// The repository that check.ts measures: one commit for each entry, and a newest entry that gives every check work.
import { execFileSync } from 'node:child_process';
import { scanContent } from '../src/workspace/fingerprint.js';
import { recordReceipt } from '../src/workspace/receipts.js';

export interface Size {
  files: number;
  entries: number;
  tasks: number;
}

const entriesADay = 4;

export async function buildRepository(root: string, { files, entries, tasks }: Size) {
  const git = (args: string[], input?: string) => execFileSync('git', args, { cwd: root, input, encoding: 'utf8' });
  const source = (index: number) => `src/area${index % 20}/part${index % 997}/file${index}.py`;
  const idOf = (index: number) => ((index * 40503) % 65536).toString(16).padStart(4, '0');
  const timeOf = (index: number) => 1e9 + Math.floor((index * 86400) / entriesADay);
  const file = (name: string, text: string) => `M 100644 inline ${name}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  const commit = (index: number, changes: string[], parent = '') =>
    `commit refs/heads/main\ncommitter Bench <bench@example.com> ${timeOf(index)} +0000\ndata 4\nWork\n${parent}${changes.join('')}\n`;
  const work = (index: number) => [
    file(source(index), `VALUE = ${index} + 1\n`),
    file(`tests/test_${index % 50}.py`, `def test_value():\n    assert ${index}\n`),
  ];
  const entry = (index: number, hash?: string) =>
    file(
      `journal/${new Date(timeOf(index) * 1000).toISOString().slice(0, 10)}/session-${idOf(index)}.md`,
      [
        `# Session ${idOf(index)}\n\n**Outcome**: productive\n**Category**: code\n\n## Why this work\nA value was off by one.`,
        `## What I Did\n- Changed \`${source(index)}\` to add one\n- Updated \`tests/test_${index % 50}.py\`${hash ? `\n- Commit: ${hash}` : ''}`,
        `## Verification\nAll tests pass.\n\n## Persisted Learning\n- Task state: task-${index % tasks} → done\n\n## Next\n- Look at the next value\n`,
      ].join('\n\n'),
    );
  const times = <Item>(count: number, make: (index: number) => Item) =>
    Array.from({ length: count }, (_, index) => make(index));

  const last = entries - 1;
  git(['init', '-q', '-b', 'main']);
  const start = [
    ...times(files, (index) => file(source(index), `VALUE = ${index}\n`)),
    ...times(tasks, (index) =>
      file(`tasks/task-${index}.md`, `---\nstate: done\ntags: [a, b]\n---\n\n# Task ${index}\n\n- [x] A step\n`),
    ),
  ];
  const history = times(last, (index) => commit(index, [...work(index), entry(index)]));
  git(['fast-import', '--quiet'], [commit(0, start), ...history, commit(last, work(last))].join(''));
  const head = git(['rev-parse', 'HEAD']).trim();
  git(['fast-import', '--quiet'], commit(last, [entry(last, head.slice(0, 8))], `from ${head}\n`));
  git(['reset', '-q', '--hard']);
  // git rereads every file that is as young as the index, so the index is written again a second later.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  git(['status', '--porcelain']);
  const fingerprint = await (await scanContent(root, {})).fingerprint();
  await recordReceipt(root, {
    source: 'verify',
    command: 'pytest',
    outcome: 'green',
    tests: { passed: 50, failed: 0, skipped: 0 },
    fingerprint,
  });
}
