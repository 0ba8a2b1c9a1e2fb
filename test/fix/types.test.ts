import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runDiagnose } from '../../src/fix/diagnose/run.js';
import { addedEvasion } from '../../src/fix/guard/type-evasions.js';
import { verify } from '../../src/sandbox/verify.js';
import { makeVenv } from '../support/python.js';
import { git, makeRepository, writeFiles } from '../support/repository.js';
import { installNodePackages, pythonPackages } from '../support/toolchains.js';
import { block, fix } from './fixture.js';

const front = { cancel: new AbortController().signal, report: () => undefined };
const noModel = { proposers: ['revert', 'rules'] };
const link = (parameters: string) => `export function link(${parameters}): string {\n  return label + path;\n}\n`;
const page = (name: string, call = `link('/', '${name}')`) =>
  `export function ${name}(): string {\n  return ${call};\n}`;
const pages = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`src/${name}.ts`, `import { link } from './link';\n\n${page(name)}\n`]));
const gathered = { 'src/link.ts': link('{ path, label }: { path: string; label: string }') };
const nodeTest = (name: string, body: string) =>
  `const assert = require('node:assert');\nrequire('node:test')('${name}', () => {\n  ${body}\n});\n`;

/** The smallest library keeps a run of tsc under a second. */
function typeScript(
  files: Record<string, string>,
  work: Record<string, string>,
  script = 'tsc --noEmit && node --test',
) {
  const compilerOptions = {
    strict: true,
    types: [],
    lib: ['es5'],
    skipLibCheck: true,
    outDir: 'out',
    noEmitOnError: true,
  };
  const root = makeRepository({
    '.gitignore': 'node_modules/\nout/\n',
    'package.json': JSON.stringify({ scripts: { test: script }, devDependencies: { typescript: '5.9' } }),
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }),
    'src/link.ts': link('path: string, label: string'),
    'smoke.test.js': nodeTest('smoke', ''),
    ...files,
  });
  installNodePackages(root, 'typescript@5.9');
  writeFiles(root, work);
  return root;
}

const checkerRuns = ({ events }) => events.filter(({ kind, text }) => kind === 'log' && / error TS/.test(text)).length;

describe('type errors as targets', () => {
  it('follows a signature to every call, and verify holds the patch to tsc', async () => {
    const root = typeScript(pages('home', 'cart'), gathered);
    const result = await fix({ root, request: noModel });
    assert.equal(result.outcome, 'fixed', result.message);
    assert.match(result.message, /2 type errors are gone\.$/);
    assert.deepEqual(Object.keys(result.patched()), ['src/cart.ts', 'src/home.ts']);
    assert.match(result.patched()['src/home.ts'], /link\(\{ path: '\/', label: 'home' \}\)/);
    const { error, cause } = result.diagnosis!;
    assert.deepEqual([error.path, error.line, cause.path, cause.line], ['src/cart.ts', 4, 'src/link.ts', 1]);

    const red = await verify({ folder: root }, front);
    assert.deepEqual([red.outcome, red.tests.passed, red.failed.map(({ line }) => line)], ['red', 1, [4, 4]]);
    const green = await verify({ folder: root, patch: Buffer.from(result.proposals[0].patch) }, front);
    assert.equal(green.outcome, 'green', green.message);
  });

  it('finds the old signature in a commit', async () => {
    const root = typeScript(pages('home'), gathered);
    git(root, 'commit', '-am', 'Take options');
    const result = await fix({ root, request: noModel });
    assert.deepEqual([result.diagnosis?.cause.kind, Object.keys(result.patched())], ['commit', ['src/home.ts']]);
  });

  it('mends the source where tests have stale calls too, and leaves those to --intended', async () => {
    const test = nodeTest('links', `assert.equal(link('/', 'a'), 'a/');`);
    const files = { ...pages('home'), 'link.test.js': `const { link } = require('./out/link');\n${test}` };
    const root = typeScript(files, gathered, 'tsc && node --test');
    const result = await fix({ root, request: noModel });
    assert.deepEqual([result.outcome, Object.keys(result.patched())], ['partial', ['src/home.ts']], result.message);
    assert.match(result.message, /1 call of `link` is still written for the old signature: link\.test\.js:4\./);
    assert.deepEqual(
      result.remedies?.map(({ control }) => control),
      ['intended'],
    );
  });

  it('does the same where no checker runs', async () => {
    const root = makeRepository({
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'link.js': 'exports.link = function (path, label) {\n  return label + path;\n};\n',
      'home.js': "const { link } = require('./link');\nexports.home = () => link('/', 'home');\n",
      'home.test.js': nodeTest('home', "assert.equal(require('./home').home(), 'home/');"),
      'link.test.js': nodeTest('links', "assert.equal(require('./link').link('/', 'a'), 'a/');"),
    });
    writeFiles(root, { 'link.js': 'exports.link = function ({ path, label }) {\n  return label + path;\n};\n' });
    const result = await fix({ root, request: noModel });
    assert.deepEqual([result.outcome, Object.keys(result.patched())], ['partial', ['home.js']], result.message);
    assert.match(result.message, /old signature: link\.test\.js:3\./);
  });

  it('gets a model through the sites turn by turn, and tells it that a cast is no fix', async () => {
    const root = typeScript(pages('home', 'cart'), { 'src/link.ts': link('path: string[], label: string') });
    const reply = (name: string, call: string) => `src/${name}.ts\n${block(page(name, call), 'ts')}`;
    const chat = [
      reply('cart', "link('/' as any, 'cart')"),
      reply('cart', "link(['/'], 'cart')"),
      reply('home', "link(['/'], 'home')"),
    ];
    const result = await fix({ root, chat, request: { testCommand: 'npx tsc --noEmit' } });
    assert.deepEqual([result.outcome, result.results], ['fixed', ['refused', 'partial', 'passed']], result.message);
    assert.match(
      result.prompts[0],
      /tsc reports:[^]*src\/cart\.ts:4[^]*changed on purpose[^]*\+export function link\(path: string\[\]/,
    );
    assert.match(result.prompts[1], /It adds (a cast|`any`), which hides a type error/);
    assert.equal(result.proposals[0].isRisky, false);
  });

  it('fixes a test beside an old error, adds no new one, and spares the wrong candidates the checker', async () => {
    const fee = (body: string) => `export function fee(n: number): number {\n  ${body}\n}`;
    const files = {
      'src/old.ts': 'export const old: number = "";\n',
      'src/fee.ts': `${fee('return n - 2;')}\n`,
      'fee.test.js': nodeTest('adds', `assert.equal(require('./out/fee').fee(3), 5);`),
    };
    const root = typeScript(files, {}, 'tsc && node --test');
    const bodies = ['return n * 2;', 'const two: string = 2;\n  return n + two;', 'return n + 2;'];
    const result = await fix({ root, chat: bodies.map((body) => block(fee(body), 'ts')) });
    assert.deepEqual(
      [result.outcome, result.results],
      ['fixed', ['still-red', 'broke-tests', 'passed']],
      result.message,
    );
    assert.match(result.attempts[1].detail, /^It adds a type error: tsc: src\/fee\.ts:2: /);
    assert.match(result.proposals[0].proof.stillRed.join(), /^tsc: src\/old\.ts: /);
    assert.equal(checkerRuns(result), 3, 'without a patch, and with the two that pass the test');
  });

  it('takes no checker that is missing or breaks down for a pass', async () => {
    const broken = typeScript({}, { 'tsconfig.json': '{ "files": ["gone.ts"] }' });
    const diagnosed = await runDiagnose({ folder: broken }, front);
    assert.deepEqual([diagnosed.outcome, diagnosed.errorCode], ['error', 'checker-failed'], diagnosed.message);

    const files = { 'package.json': '{ "scripts": { "test": "vue-tsc && node --test" } }' };
    const result = await fix({ files, chat: [block('function fee(n) {\n  return n + 2;\n}')] });
    assert.deepEqual([result.outcome, result.proposals[0].proof.gap?.kind], ['partial', 'unchecked'], result.message);
    assert.match(result.message, /vue-tsc/);
  });

  it('follows a signature for mypy, which a Makefile runs', async () => {
    const root = makeRepository({
      '.gitignore': '.venv/\n',
      Makefile: 'test: types\n\tpython -m pytest\ntypes:\n\tpython -m mypy fee.py cart.py\n',
      'fee.py': 'def fee(net: int, kind: str) -> int:\n    return net + len(kind)\n',
      'cart.py': 'from fee import fee\n\n\ndef total(net: int) -> int:\n    return fee(net, "a")\n',
      'test_smoke.py': 'def test_smoke():\n    pass\n',
    });
    fs.writeFileSync(path.join(makeVenv(root).sitePackages, 'mypy.pth'), `${pythonPackages('mypy')}\n`);
    writeFiles(root, { 'fee.py': 'def fee(kind: str, *, net: int) -> int:\n    return net + len(kind)\n' });
    const result = await fix({ root, request: noModel });
    assert.equal(result.outcome, 'fixed', result.message);
    assert.match(result.patched()['cart.py'], /fee\("a", net=net\)/);
    assert.match(result.proposals[0].proof.fixed[0], /^mypy: cart\.py: /);
  });

  it('mends what only go vet finds', async () => {
    const label = (verb: string) => `func Label(n int) string {\n\treturn fmt.Sprintf("${verb}", n)\n}`;
    const root = makeRepository({
      'go.mod': 'module example.test/shop\n\ngo 1.21\n',
      'label/label.go': `package label\n\nimport "fmt"\n\n${label('%s')}\n`,
      'a_test.go': 'package shop\n\nimport "testing"\n\nfunc TestSmoke(t *testing.T) {}\n',
    });
    const request = { testCommand: 'go vet ./... && go test -vet=off ./...' };
    const result = await fix({ root, request, chat: [block(label('%d'), 'go')] });
    assert.equal(result.outcome, 'fixed', result.message);
    assert.match(result.proposals[0].proof.fixed.join(), /^go vet: label\/label\.go: .*wrong type int/);
  });
});

describe('what quiets a checker', () => {
  const cases: [string, string, string, string | undefined][] = [
    ['a.ts', 'let a: N = f();', 'let a: any = f();', '`any`'],
    ['a.ts', 'f(a);', 'f(a as unknown as B);', 'a cast'],
    ['a.ts', 'f(a);', 'f(<B>a);', 'a cast'],
    ['a.ts', 'f(a.b);', 'f(a!.b);', 'a non-null `!`'],
    ['a.ts', 'f(a);', '// @ts-expect-error\nf(a);', '`@ts-expect-error`'],
    ['a.ts', 'function f(a: A) {}', 'function f(a) {}', 'a parameter without a type'],
    ['a.ts', 'f(a as B);', "import { b as c } from 'b';\nf([c] as const, a as B, 'any', a != c);", undefined],
    ['A.vue', '<a :b="f(c)" />', '<a :b="f(c as B)" />', 'a cast'],
    ['a.py', 'f(a)', 'f(a)  # type: ignore[arg-type]', '`type: ignore`'],
    ['a.py', 'f(a)', 'f(a)  # pyright: ignore', '`# pyright: ignore`'],
    ['a.py', 'f(a)', 'f(typing.cast(int, a))', 'a cast'],
    ['a.py', 'def f(a: int): pass', 'def f(a: Any): pass', '`Any`'],
    ['a.py', 'def f(a: int) -> int: pass', 'def f(a): pass', 'code without its types'],
    ['a.py', 'f(a)', 'f(int(a), any(b))', undefined],
    ['a.go', 'package a\nfunc f(a int) {}', 'package a\nfunc f(a any) {}', '`any`'],
    ['a.go', 'package a\nvar b = f(a)', 'package a\nvar b = f(a) //nolint', '`nolint`'],
    ['a.go', 'package a\nvar b = f(a)', 'package a\nvar b = f(int64(a))\nfunc g[T any]() {}', undefined],
  ];
  for (const [file, old, text, evasion] of cases)
    it(`${evasion ?? 'not'} in ${text.replaceAll('\n', ' ')}`, async () =>
      assert.equal(await addedEvasion(file, old, text), evasion));
});
