import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as z from 'zod/mini';
import { loadConfig } from '../../src/workspace/config.js';
import { configSchema } from '../../src/workspace/config-schema.js';
import { installedPath } from '../../src/workspace/installation.js';
import { makeFolder, writeFiles } from '../support/repository.js';

function load(content: string | Buffer) {
  const root = makeFolder();
  writeFiles(root, { '.closed-loop.json': content });
  return loadConfig(root);
}

describe('the configuration file', () => {
  const text = '{\n  "testCommand": "make tést",\n  "journal": ".\\\\notes\\\\",\n  "checks": { "goal": false }\n}\n';
  const expected = { testCommand: 'make tést', journal: ['notes'], checks: { goal: false } };

  it('is optional, and may be empty', async () => {
    assert.deepEqual(await loadConfig(makeFolder()), {});
    assert.deepEqual(await load('\n'), {});
  });

  for (const [form, content] of Object.entries({
    plain: text,
    'with a BOM': `\ufeff${text}`,
    'with CRLF': text.replaceAll('\n', '\r\n'),
    'in UTF-16 LE': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'in UTF-16 BE': Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    'with a comment and a trailing comma': text.replace('false }', 'false }, // for now'),
  })) {
    it(`is read ${form}`, async () => assert.deepEqual(await load(content), expected));
  }

  for (const [fault, content, message] of [
    [
      'a missing comma',
      '{\r\n"tasks": "a"\r\n"journal": "b"}',
      /^\.closed-loop\.json:3: not valid JSON \(comma expected/,
    ],
    ['an unknown key', '{\n\n"testcommand": "x"}', /json:3: "testcommand" is not a known key.*testCommand/],
    ['an unknown check', '{"checks": {\n"gaol": false}}', /json:2: "checks.gaol" is not a known key.*goal/],
    ['a wrong type', '{\n"copyIgnored": [\n"a",\n4]}', /json:4: "copyIgnored.1" must be text/],
    ['a repeated key', '{"tasks": "a",\n"tasks": "b"}', /json:2: "tasks" is given twice/],
    ['a path outside', '{\n"handoff": "a/../../x.md"}', /json:2: "handoff" must be a path inside/],
    ['a JUnit report without a path', '{"testReport": {"format": "junit"}}', /json:1: "testReport" needs a "path"/],
    ['a list at the top', '[]', /json:1: The file must be an object/],
    ['deep nesting', '['.repeat(100_000), /json:1: nested deeper than the limit of 16/],
    ['UTF-16 without a BOM', Buffer.from(text, 'utf16le'), /^\.closed-loop\.json is neither UTF-8 .* Save it as UTF-8/],
    ['a huge file', ' '.repeat(300_000), /over the limit of 256 KB/],
  ] as const) {
    it(`refuses ${fault}`, () => assert.rejects(load(content), { code: 'bad-config', message }));
  }

  it('has a JSON schema that says what the code accepts', () => {
    const published = JSON.parse(fs.readFileSync(installedPath('schemas', 'closed-loop.schema.json'), 'utf8'));
    const { title, allowComments, allowTrailingCommas, ...rules } = published;
    assert.deepEqual([title, allowComments, allowTrailingCommas], ['Closed Loop configuration', true, true]);
    assert.deepEqual(rules, z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }));
  });
});
