import assert from 'node:assert/strict';
import { guessesFor } from '../../src/fix/diagnose/guesses.js';
import { hunksOf } from '../../src/fix/diagnose/parts.js';
import { rankRows } from '../../src/fix/diagnose/suspicion.js';
import { tryGuesses } from '../../src/fix/diagnose/try-guesses.js';
import { workSince } from '../../src/fix/diagnose/work.js';
import { noSpectrum } from '../../src/fix/locate/spectrum.js';
import { makeRepository, writeFiles } from '../support/repository.js';
import { unlocatedContext } from './context.js';
import { fix } from './fixture.js';

async function leadsFor(old: string, text: string, failure = '', spectrum = noSpectrum) {
  const { codebase, failures, protection } = await unlocatedContext({ 'm.py': text }, failure);
  const work = await workSince(new Map([['m.py', old]]), codebase);
  const rows = await rankRows(hunksOf(work), { failures, codebase }, spectrum);
  return { work, rows, mends: [], spectrum, failures, codebase, isTest: protection.isTest };
}

async function guessed(old: string, text: string) {
  return (await guessesFor(await leadsFor(old, text))).map((guess) => ({ ...guess, text: guess.texts().get('m.py') }));
}

describe('the guesses at a slip', () => {
  it('put a new definition that nothing uses before the others of its kind', async () => {
    const classes = ['Csv', 'Xml', 'Ini', 'Tsv'].map((name) => `class ${name}Reader:\n    pass\n`).join('');
    const table = (last) =>
      `${classes}class SpreadsheetReader:\n    pass\nREADERS = {\n    'a': CsvReader,\n${last}}\n`;
    const [first] = await guessed(`${classes}READERS = {\n    'a': CsvReader,\n}\n`, table("    'b': XmlReader,\n"));
    assert.equal(first.text, table("    'b': SpreadsheetReader,\n"));
  });

  it('make an edit that the work made twice at the site that it forgot, but never one that it made once', async () => {
    const code = (...words) => words.map((word, index) => `def f${index}(a):\n    return g(a.${word})\n`).join('\n');
    const whole = (guesses) => guesses.filter(({ why }) => why).map(({ text }) => text);
    const old = code('net', 'net', 'net');
    assert.deepEqual(whole(await guessed(old, code('gross', 'gross', 'net'))), [code('gross', 'gross', 'gross')]);
    assert.deepEqual(whole(await guessed(old, code('gross', 'net', 'net'))), []);
  });

  it('suspect the condition that led to an error, before the line that raises it', async () => {
    const text = 'def f(n):\n    m = n\n    if m <= 0:\n        g(m)\n        raise ValueError("bad n")\n';
    const failure = 'File "m.py", line 5, in f\nValueError: bad n';
    const spectrum = { failing: [new Map([['m.py', new Set([2, 3, 4, 5])]])], passing: [] };
    assert.equal((await leadsFor('', text, failure, spectrum)).rows[0].row, 2);
  });

  it('that pass are ranked by how seldom their kind does so by chance', async () => {
    const code = (test) => `def f(a, b):\n    if ${test}:\n        return 1\n`;
    const guesses = await guessed('', code('a > 0 and a + b'));
    const passing = [code('a > 0'), code('a > 0 or a + b'), code('a > 0 and a * b')];
    const trials = {
      batch: async () => new Map(),
      guess: async ({ texts }) => (passing.includes(texts.get('m.py')) ? 'passed' : 'failed'),
    };
    const { passed } = await tryGuesses(guesses, trials as never);
    assert.equal(passed[0].texts().get('m.py'), code('a > 0 and a * b'));
    assert.equal(passed.length, 3);
  });
});

describe('a batch of guesses', () => {
  const projects = {
    Go: {
      path: 'span.go',
      files: {
        'go.mod': 'module shop\n\ngo 1.20\n',
        'span_test.go':
          'package shop\n\nimport "testing"\n\nfunc TestSpan(t *testing.T) {\n' +
          '\tif got := Span([]int{4, 9, 2}, "x") + 100*Span([]int{1, 5, 30, 6}, ""); got != 2908 {\n\t\tt.Fatalf("got %d", got)\n\t}\n}\n',
      },
      old: 'package shop\n',
      code:
        'package shop\n\nfunc Span(all []int, unit string) int {\n\tleast, most := all[0], all[0]\n' +
        '\tfor _, one := range all {\n\t\tif one < least {\n\t\t\tleast = one\n\t\t}\n' +
        `\t\tif one > most {\n\t\t\tmost = one\n\t\t}\n\t}\n\treturn most - least + len(unit)\n}\n`,
    },
    Rust: {
      path: 'src/lib.rs',
      files: {
        '.gitignore': 'target/\nCargo.lock\n',
        'Cargo.toml':
          '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\ntest = false\n',
        'tests/span.rs':
          '#[test]\nfn spans() {\n    assert_eq!(shop::span(&[4, 9, 2], "x") + 100 * shop::span(&[1, 5, 30, 6], ""), 2908);\n}\n',
      },
      old: '#![no_std]\n',
      code:
        '#![no_std]\npub fn span(all: &[usize], unit: &str) -> usize {\n    let mut least = all[0];\n    let mut most = all[0];\n' +
        '    for &one in all {\n        if one < least {\n            least = one;\n        }\n' +
        `        if one > most {\n            most = one;\n        }\n    }\n    most - least + unit.len()\n}\n`,
    },
  };
  for (const [language, { path, files, old, code }] of Object.entries(projects)) {
    it(`finds a slip in ${language} with a few builds, past guesses that do not compile`, async () => {
      const root = makeRepository({ [path]: old, ...files, [Object.keys(files).at(-1)!]: '' });
      writeFiles(root, { ...files, [path]: code.replace('most = one', 'least = one') });
      const { patched, events, diagnosis } = await fix({ root, request: { proposers: ['revert', 'rules'] } });
      assert.deepEqual(patched(), { [path]: code });
      assert.equal(code.split('\n')[diagnosis!.cause.line! - 1].trim().replace(';', ''), 'most = one');
      const beforeProof = events.slice(
        0,
        events.findIndex(({ phase }) => phase === 'locate'),
      );
      assert.ok(beforeProof.filter(({ topic }) => topic === 'tests').length < 12);
    });
  }

  it('spares the search a build for each edit, where the slip is committed', async () => {
    const { path, files, code } = projects.Go;
    const root = makeRepository({ ...files, [path]: code.replace('most = one', 'least = one') });
    const { patched, attempts } = await fix({ root, request: { proposers: ['rules'] } });
    assert.deepEqual(patched(), { [path]: code });
    assert.ok(attempts.length < 10, `${attempts.length} attempts`);
  });

  it('keeps an edit with which the test takes far longer to pass than it took to fail', async () => {
    const { path, files, code } = projects.Go;
    const slowTest = files['span_test.go']
      .replace('import "testing"', 'import (\n\t"testing"\n\t"time"\n)')
      .replace(/\}\n$/, '\ttime.Sleep(time.Second)\n}\n');
    const root = makeRepository({
      ...files,
      'span_test.go': slowTest,
      [path]: code.replace('most = one', 'least = one'),
    });
    const { patched } = await fix({ root, request: { proposers: ['rules'] } });
    assert.deepEqual(patched(), { [path]: code });
  });
});
