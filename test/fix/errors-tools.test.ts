import assert from 'node:assert/strict';
import { mendsFrom, type Replacement } from '../../src/fix/diagnose/errors/tools/offers.js';
import { makeRepository, writeFiles } from '../support/repository.js';
import { installNodePackages } from '../support/toolchains.js';
import { unlocatedContext } from './context.js';
import { fix } from './fixture.js';

describe("a fix that the project's own tool offers", () => {
  const source = 'let a = one(b);\nlet c = one(d);\n';
  const put = (row, from, to, text, path = 'a.rs'): Replacement[] => [
    { path, start: [row, from], end: [row, to], text },
  ];
  async function textsFor(...offers: [string, Replacement[][]][]) {
    const leads = await unlocatedContext({ 'a.rs': source, 'tests/a.rs': source });
    const at = { path: 'a.rs', row: 0 };
    const mends = await mendsFrom(
      offers.map(([message, fixes]) => ({ message, fixes, at })),
      leads as never,
    );
    return mends.map(({ texts }) => texts.get('a.rs'));
  }

  it('mends every error at once, makes a shared fix once, and varies the first cause', async () => {
    const imports = [put(0, 0, 0, 'use x::one;\n'), put(0, 0, 0, 'use y::one;\n')];
    const texts = await textsFor(['no one', imports], ['no one here', imports], ['borrow', [put(1, 12, 12, '&')]]);
    const rest = source.replace('(d)', '(&d)');
    assert.deepEqual(texts, [`use x::one;\n${rest}`, `use y::one;\n${rest}`]);
  });

  it('never silences the error, deletes code or edits a test', async () => {
    const evasions = [' as u8', ' as any', '.unwrap()', ', todo!()', ', /* u8 */'].map((text) => put(0, 13, 13, text));
    const others = [put(0, 4, 5, '_a'), put(0, 12, 13, ''), put(0, 12, 12, '&', 'tests/a.rs')];
    assert.deepEqual(await textsFor(['wrong', [...evasions, ...others]]), []);
  });

  it('comes from rustc, for a borrow and the order of arguments', async () => {
    const library = (call) =>
      `fn pad(text: &str, width: usize) -> String {\n    format!("{text:>width$}")\n}\n\n` +
      `pub fn label(name: String) -> String {\n    ${call}\n}\n`;
    const root = makeRepository({
      '.gitignore': 'target/\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': library('pad(3, "é") + &pad(name, 2)'),
      'tests/label.rs': '#[test]\nfn labels() {\n    assert_eq!(shop::label("a".into()), "  é a");\n}\n',
    });
    const { patched } = await fix({ root, request: { proposers: ['rules'] } });
    assert.deepEqual(patched(), { 'src/lib.rs': library('pad("é", 3) + &pad(&name, 2)') });
  });

  it('is a borrow where rustc only says that a value has moved', async () => {
    const library = (first) =>
      `pub fn both<F: Fn(u8) -> u8>(map: F) -> u8 {\n    (1..3).map(${first}).sum::<u8>() + (3..5).map(map).sum::<u8>()\n}\n`;
    const root = makeRepository({
      '.gitignore': 'target/\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': library('map'),
      'tests/both.rs': '#[test]\nfn sums() {\n    assert_eq!(shop::both(|n| n), 10);\n}\n',
    });
    const { patched } = await fix({ root, request: { proposers: ['rules'] } });
    assert.deepEqual(patched(), { 'src/lib.rs': library('&map') });
  });

  it('comes from TypeScript, for a name that is a member of the class', async () => {
    const cart = (own) =>
      `export class Cart {\n  items = [1, 2];\n  size(): number {\n    return ${own}items.length;\n  }\n` +
      `  first(): number {\n    return ${own}items[0];\n  }\n}\n`;
    const root = makeRepository({
      '.gitignore': 'node_modules/\nout/\n',
      'package.json': '{ "scripts": { "test": "tsc && node --test" } }\n',
      'tsconfig.json': '{ "compilerOptions": { "outDir": "out", "lib": ["es5"], "skipLibCheck": true } }\n',
      'cart.ts': 'export {};\n',
      'cart.test.js': `require('node:test')('counts', () => require('node:assert').equal(new (require('./out/cart').Cart)().size(), 2));\n`,
    });
    installNodePackages(root, 'typescript@5.9');
    writeFiles(root, { 'cart.ts': cart('') });
    const { patched } = await fix({ root, request: { proposers: ['rules'] } });
    assert.deepEqual(patched(), { 'cart.ts': cart('this.') });
  });
});
