import assert from 'node:assert/strict';
import { languageOf } from '../../src/patch/languages.js';
import { withTree } from '../../src/patch/syntax.js';
import { findSites } from '../../src/sandbox/doubts/sites.js';

const frames = {
  py: (body: string) => `@mark\ndef test_a():\n${body.replace(/^/gm, '    ')}\n`,
  js: (body: string) => `test('a', async () => {\n${body}\n});\n`,
  go: (body: string) => `package a\n\nfunc TestA(t *testing.T) {\n${body}\n}\n`,
  rs: (body: string) => `#[test]\nfn a() {\n${body}\n}\n`,
};

/** The line that a pass has to reach, for a test that failed on the line with `here`. */
async function owedLine(extension: keyof typeof frames, body: string) {
  const language = languageOf(`a.${extension}`)!;
  const lines = frames[extension](body).split('\n');
  const place = { row: lines.findIndex((line) => line.includes('here')), hasFailed: true };
  const sites = await withTree(language, lines.join('\n'), (root) => findSites(root, [place], language.family));
  const owed = sites.find(({ kind, hasFailed }) => kind === 'check' && hasFailed);
  return owed && lines[owed.row].trim();
}

describe('the line that a pass has to reach', () => {
  const cases: [keyof typeof frames, body: string, owed: string | undefined][] = [
    ['py', 'if found is not None:\n    assert found == here', 'assert found == here'],
    ['py', 'if a != b:\n    assert a == b, here', 'if a != b:'],
    ['py', 'with raises(KeyError):\n    first()\n    here()', 'with raises(KeyError):'],
    ['py', 'for error in errors():\n    pytest.fail(here)', undefined],
    ['py', 'def stub(x):\n    return x.here\nrun(stub)', undefined],
    ['py', 'here()', 'here()'],
    ['js', 'try {\nrun();\nassert.fail(here);\n} catch {}', 'try {'],
    ['js', 'try {\nrun();\n} catch (e) {\nexpect(e.code).toBe(here);\n}', 'expect(e.code).toBe(here);'],
    ['js', 'try {\nrun();\n} catch (e) {\nexpect(e, here).toBeUndefined();\n}', 'try {'],
    ['js', 'run(() => {\nthrow here;\n});', undefined],
    ['js', 'run((x) => {\nx.here();\n});', undefined],
    ['js', 'all().forEach((x) => {\nx.here();\n});', 'x.here();'],
    ['go', 'if a {\nt.Log()\n} else if b {\nt.Errorf(here)\n}', 'if a {'],
    ['go', 't.Run("x", func(t *testing.T) {\nrequire.Equal(t, 1, here)\n})', 'require.Equal(t, 1, here)'],
    ['rs', 'match run() {\nErr(_) => panic!("here"),\n_ => {}\n}', 'match run() {'],
  ];
  for (const [extension, body, owed] of cases)
    it(`is ${owed ?? 'none'} in ${JSON.stringify(body)}`, async () =>
      assert.equal(await owedLine(extension, body), owed));
});
