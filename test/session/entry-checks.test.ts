import assert from 'node:assert/strict';
import { formatReport } from '../../src/session/report-text.js';
import { commit, git, makeRepository, writeFiles } from '../support/repository.js';
import { assertCheck, check, checkWith, entry, entryPath, makeProject, recordRun, statuses } from './fixture.js';

describe('the checks that read the entry', () => {
  let root: string;
  before(() => (root = makeProject()));
  const checkText = (text: string | Buffer) => (writeFiles(root, { [entryPath]: text }), check(root));

  it('pass a whole entry, and call it structure only', async () => {
    const report = await checkWith(root, {});
    assert.deepEqual(
      report.checks.filter((each) => each.basis === 'entry').map((each) => each.status),
      Array(7).fill('pass'),
    );
    assert.match(formatReport(report), /Result: ✅ All checks passed \(structure only/);
  });

  for (const [name, parts, message] of [
    ['goal', { goal: '' }, /md:6: Why this work is empty/],
    ['goal', { goal: '<!-- Say why -->\nTBD' }, /md:8: .*placeholder/],
    ['outcome', { outcome: '' }, /md:3: Outcome is empty/],
    ['category', { category: 'TODO' }, /md:4: /],
    ['details', { work: '- One thing\n\n## What I Did Not Do\n- a\n- b' }, /has 1 item/],
    ['details', { work: '- (Add details)\n- TODO' }, /placeholder/],
    ['verification', { verification: '- [OK] (Add test results)' }, /md:14: .*placeholder/],
    ['verification', { verification: 'N/A' }, /placeholder/],
    ['persisted_learning', { learning: '- N/A\n- none' }, /no deliverable/],
    ['next_action', { next: '' }, /Next is empty/],
    ['next_action', { next: '- None' }, /no guidance/],
  ] as const) {
    it(`fail ${name} alone for ${JSON.stringify(parts)}`, async () => {
      const report = await checkWith(root, parts);
      assertCheck(report, name, 'fail', message);
      assert.equal(report.checks.filter((each) => each.status === 'fail').length, 1);
    });
  }

  it('want work and verification of a productive entry only', async () => {
    const bare = (outcome: string) => entry({ outcome }).replace(/## What I Did[^]*(?=## Persisted)/, '');
    assertCheck(await checkText(bare('productive (small)')), 'outcome', 'fail', /needs What I Did and Verification/);
    for (const outcome of ['blocked — no access', 'NOOP', 'no-action'])
      assert.ok((await checkText(bare(outcome))).closed);
    const work = '- Asked for access\n- Waited\n- (Add what you did)';
    assertCheck(await checkWith(root, { outcome: 'blocked', work }), 'details', 'skip');
  });

  it('count numbers, table rows and subsections as work', async () => {
    for (const work of [
      '1. a\n2. b',
      '| Step | Note |\n|---|---|\n| a | b |\n| c | d |',
      '### One\nText\n### Two\nText',
    ]) {
      assertCheck(await checkWith(root, { work }), 'details', 'pass', /has 2 /);
    }
  });

  describe('give the same verdict', () => {
    const text = entry({
      work: '- Changed `src/postage.py` to price by weight\n- Updated `src/label.py`\n- Committed as 1a2b3c4',
      verification: 'All tests pass.',
      learning: '- Task state: letter-price → done',
    });
    let clean: object;
    before(async () => {
      await recordRun(root, 'red');
      clean = statuses(await checkText(text));
      assert.equal(Object.values(clean).filter((status) => status === 'fail').length, 4);
    });
    for (const [form, variant] of Object.entries({
      'with a BOM and CRLF': `\ufeff${text.replaceAll('\n', '\r\n')}`,
      'in UTF-16 LE': Buffer.from(`\ufeff${text}`, 'utf16le'),
      'in UTF-16 BE': Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
      'with deeper headings': text.replace(/^#/gm, '###'),
      'with flat headings': text.replace(/^##/gm, '#'),
      'with emoji, numbers and colons': text.replace(/^## (.*)/gm, '## 2. 🚀 $1:'),
      'with a word after the headings': text.replace(/^## (.*)/gm, '## $1 today'),
      'with a stray NUL in pasted output': `${text}\n<!-- \0 -->\n`,
      'in upper case': text.toUpperCase(),
      'in lower case': text.toLowerCase(),
      'with colons inside the bold': text.replaceAll('**:', ':**').replace('→', '->'),
      'with bold lines as headings': text.replace(/^## (.*)/gm, '**$1**'),
      'with underlined headings': text.replace(/^## (.*)/gm, '$1\n-----'),
      'with front matter': `---\noutcome: productive\ncategory: billing\n---\n${text.replace(/^\*\*.*\n/gm, '')}`,
    })) {
      it(form, async () => assert.deepEqual(statuses(await checkText(variant)), clean));
    }
  });

  for (const [fault, text, message] of [
    ['broken front matter', `---\na: 1\nb: "open\n---\n${entry()}`, /7c1e\.md:3: the front matter is not valid YAML/],
    ['front matter without an end', `---\na: 1\n${entry()}`, /7c1e\.md:1: .*never closed/],
    ['deep front matter', `---\na: ${'['.repeat(5000)}\n---\n`, /md:2: .*limit of 32/],
    ['deep nesting', `# A\n\n${'> '.repeat(5000)}a`, /md:3: nested past the limit of 32/],
    ['UTF-16 without a BOM', Buffer.from(entry(), 'utf16le'), /\.md is neither UTF-8 .* Save it as UTF-8/],
    ['a long entry', 'word\n'.repeat(6000), /over the limit of 256 KB or 5000 lines/],
  ] as const) {
    it(`refuse ${fault}`, () => assert.rejects(checkText(text), { message }));
  }
});

describe('a journal of another form', () => {
  const log = (...entries: string[]) => `# Log\n\n${entries.join('\n\n')}\n`;
  const [first, second] = ['## Day 1 — 09:00 — Start\nBegan. Next: go on.', '## Day 2 — 08:00 — More\nWent on.'];

  it('is asked only for the fields that it uses, newest first or last', async () => {
    for (const text of [log(second, first), log(first, second)]) {
      const report = await check(makeRepository({ 'JOURNAL.md': text }));
      assert.equal(report.entry?.id, 'day 2 08:00');
      assertCheck(report, 'next_action', 'fail');
      assertCheck(report, 'category', 'skip');
    }
  });

  it('learns which end is newest from git where the headings do not tell', async () => {
    const root = makeRepository({ 'JOURNAL.md': log('## Session 9f00\nOld.') });
    writeFiles(root, {
      'JOURNAL.md': log('## Session 1234\nNew.\n```\n## Session aaaa\n```', '## Session 9f00\nOld.'),
    });
    commit(root);
    assert.equal((await check(root)).entry?.id, '1234');
  });

  it('holds an entry of a long file against the commit that added the one before', async () => {
    const root = makeRepository({ 'a.py': '1', 'b.py': '1', 'JOURNAL.md': log(first) });
    writeFiles(root, { 'a.py': '2' });
    commit(root);
    writeFiles(root, { 'JOURNAL.md': log(`${second} Updated a.py and b.py.`, first.replace('Start', 'Retitled')) });
    commit(root);
    assertCheck(await check(root), 'files', 'fail', /^JOURNAL.md:4: says it changed b.py[^:]*$/);
  });

  it('takes its fields from a template, and more headings and switches from the configuration', async () => {
    const root = makeRepository({
      'notes/TEMPLATE.md': '## Objective\n## Testing\n## Decisions\n',
      'notes/README.md': '## Category\n',
      'notes/2026-01-05-topic.md': '# Topic\n## Ziel\nSchneller werden.\n',
      '.closed-loop.json':
        '{"journal": "notes", "headings": {"goal": ["Ziel"]}, "checks": {"persisted_learning": false}}',
    });
    const { goal, verification, category, persisted_learning } = statuses(await check(root));
    assert.deepEqual([goal, verification, category, persisted_learning], ['pass', 'fail', 'skip', 'skip']);
    assert.equal(git(root, 'status', '--porcelain'), '');
  });
});
