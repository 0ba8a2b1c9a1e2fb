import assert from 'node:assert/strict';
import { formatReport } from '../../src/session/report-text.js';
import { makeRepository, writeFiles } from '../support/repository.js';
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

describe('the form that is asked of an entry', () => {
  const day = (number: number, testing = 'Ran it by hand.') =>
    `# Day ${number}\n\n## Overview\nRaised the limit.\n\n## Work Completed\n- Read the spec\n\n## Testing\n${testing}\n\nOutcome: SUCCESS\n`;
  const failuresOf = async (entries: string[], config = {}) => {
    const files = entries.map((text, index) => [`journal/2026-03-${10 + index}-limit.md`, text]);
    const report = await check(
      makeRepository({ ...Object.fromEntries(files), '.closed-loop.json': JSON.stringify(config) }),
    );
    return report.checks.filter((each) => each.status === 'fail').map((each) => each.name);
  };
  const [three, untested] = [[day(1), day(2), day(3)], day(4, '(Add test results)')];

  for (const [rule, entries, failures] of [
    ['is not the reference form', [...three, day(4)], []],
    ['has a section that the journal always has', [...three, untested], ['verification']],
    ['is met by text that brings its own headings', [...three, day(4, '# Runs\nBy hand.')], []],
    ['has none that two entries share by chance', [day(1), day(2), untested], []],
    ['has none that the journal often leaves open', [...three, untested, untested], []],
    [
      'has none that the reference form has and the journal lacks',
      Array(3).fill(entry().replace(/.*Category.*/, '')),
      [],
    ],
    ['is the reference form for a first entry that is written in it', [entry({ next: '- None' })], ['next_action']],
  ] as [string, string[], string[]][]) {
    it(rule, async () => assert.deepEqual(await failuresOf(entries), failures));
  }

  it('is what the configuration asks for', async () => {
    const config = { form: 'reference', checks: { persisted_learning: false } };
    assert.deepEqual(await failuresOf([day(1)], config), ['category', 'details', 'next_action']);
    const headings = { goal: ['Ziel'], next: ['Weiter'] };
    assert.deepEqual(await failuresOf(['# Tag\n## Ziel\nSchneller werden.\n'], { headings }), ['next_action']);
  });
});
