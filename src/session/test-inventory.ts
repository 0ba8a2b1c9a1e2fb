export interface DeclaredTest {
  name: string;
  /** A group of tests, which counts only for being switched off. */
  isGroup: boolean;
  skip?: 'always' | 'sometimes';
}

export interface LostTest {
  path: string;
  name: string;
  how: 'skips' | 'deletes';
  /** It ran before, it does not now, and nothing took its place. */
  certain: boolean;
}

export interface FileVersions {
  path: string;
  before: string;
  after: string;
}

const testPath = /(^|\/)(tests?|specs?|__tests__)\/|(^|\/)tests?[_.][^/]*$|[._-](tests?|spec)\.\w+$/i;
const declarations = [
  /^(?:async )?def (test\w*)\(/,
  /^func (Test\w+)\(/,
  /^[xf]?(?:it|test|specify)(?:\.\w+(?:\([^()]*\))?)*[( ]\s*(?:'([^']+)'|"([^"]+)"|`([^`]+)`)/i,
];
const group = /^(?:class (\w+)|[xf]?(?:describe|context|suite)(?:\.\w+)*[( ]\s*['"`]([^'"`]+))/i;
const testAttribute = /^(#\[(\w+::)?test\b|@(Parameterized)?Test\b|\[(Fact|Theory|Test|TestMethod)\b)/;
const skipAttribute =
  /^(@(pytest\.)?mark\.(skip|xfail)|@(unittest\.)?(skip|expectedFailure)|#\[(cfg_attr\(.*)?ignore|@Disabled|@Ignore|\[Ignore|\[Fact\(Skip)/;
const skipCall =
  /^(if .*[:{)] )?(pytest\.(skip|xfail)\(|self\.skipTest\(|raise (unittest\.)?SkipTest|t\.Skip(f|Now)?\(|(this|t|ctx|context)\.skip\()/;
const skipInPlace =
  /^(x(it|test|describe|context)\b|\w+(\.\w+)*\.(skip|todo|fixme|failing|fails))|[{,]\s*(skip|todo):(?!\s*false)|\s-Skip\b/;
const conditional = /skip(if|unless)(?!\(\s*true)|cfg_attr|Disabled(On|If)|skip:(?!\s*(true|['"`]))|-Skip:/i;

/** A declaration stands at the start of its line. The rest of a minified one would only slow the patterns. */
const longestLine = 400;

/** Rust keeps tests in the file that they test. Fixtures only look like tests. */
export function mayHoldTests(path: string): boolean {
  if (/(^|\/)(fixtures?|testdata|node_modules|vendor)\//.test(path)) return false;
  return (
    /\.rs$|Tests?\.(java|kt|cs)$/.test(path) ||
    (/\.(py|[cm]?[jt]sx?|go|java|kt|cs|rb|ps1)$/.test(path) && testPath.test(path))
  );
}

/** The tests that a set of changes skips or deletes. One that moved to another file, or was renamed, is not lost. */
export function lostTests(files: FileVersions[]): LostTest[] {
  const parsed = files.map(({ path, before, after }) => ({ path, before: testsIn(before), after: testsIn(after) }));
  const [before, after] = [parsed.flatMap((file) => file.before), parsed.flatMap((file) => file.after)];
  const count = (tests: DeclaredTest[]): number => tests.filter((test) => !test.isGroup).length;
  const namesOf = (tests: DeclaredTest[]): Set<string> => new Set(tests.map((test) => test.name));
  const [namesBefore, namesAfter] = [namesOf(before), namesOf(after)];
  const skippedBefore = namesOf(before.filter((test) => test.skip));
  return parsed.flatMap(({ path, ...file }): LostTest[] => {
    const skipped = file.after.filter((test) => test.skip && !skippedBefore.has(test.name));
    const gone = file.before.filter((test) => !test.isGroup && !test.skip && !namesAfter.has(test.name));
    const fresh = file.after.filter((test) => !test.isGroup && !namesBefore.has(test.name));
    const shrank = count(after) < count(before) && fresh.length === 0;
    const skips = skipped.flatMap(({ name, skip }): LostTest[] => {
      const [isAlways, hasRun] = [skip === 'always', namesBefore.has(name)];
      return isAlways || hasRun ? [{ path, name, how: 'skips', certain: isAlways && hasRun }] : [];
    });
    if (gone.length <= fresh.length) return skips;
    return [...skips, ...gone.map(({ name }): LostTest => ({ path, name, how: 'deletes', certain: shrank }))];
  });
}

function testsIn(source: string): DeclaredTest[] {
  const whole: DeclaredTest = { name: 'the whole file', isGroup: true };
  const tests = source ? [whole] : [];
  const code = source
    .replace(/^[ \t]*\/\*[^]*?\*\/|"""[^]*?"""/gm, '')
    .replace(/\b((?:it|test|describe)(?:\.\w+)*\()\s*\n\s*/g, '$1');
  let pending: { skip?: DeclaredTest['skip']; isTest?: boolean } = {};
  let [current, previous]: [DeclaredTest | undefined, string] = [undefined, ''];
  for (const raw of code.split('\n')) {
    const line = raw.trim().slice(0, longestLine);
    const skip = conditional.test(line) ? 'sometimes' : 'always';
    if (skipAttribute.test(line)) pending.skip = skip;
    if (testAttribute.test(line)) pending.isTest = true;
    if (/^pytestmark\b.*\.skip/.test(line)) whole.skip = skip;
    if (/^(it|test|describe)\.only\b/.test(line)) whole.skip = 'always';
    const named = (pattern: RegExp): string | undefined => pattern.exec(line)?.slice(1).find(Boolean);
    const name =
      declarations.map(named).find(Boolean) ?? (pending.isTest ? named(/\b(?:fn|void|fun|Task) (\w+)/) : undefined);
    const declared = name ?? named(group);
    if (declared) {
      current = { name: declared, isGroup: !name, skip: pending.skip ?? (skipInPlace.test(line) ? skip : undefined) };
      tests.push(current);
      pending = {};
    } else if (/^(async )?(def|func|fn) /.test(raw)) {
      [current, pending] = [undefined, {}];
    } else if (current && skipCall.test(line)) {
      const isInBranch = /^(if|else|elif|except|case|\} (else|catch))\b/.test(previous) || line.startsWith('if');
      current.skip ??= isInBranch ? 'sometimes' : 'always';
    }
    if (line) previous = line;
  }
  return tests;
}
