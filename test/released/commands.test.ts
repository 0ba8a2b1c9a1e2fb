import assert from 'node:assert/strict';
import manifest from '../../package.json';
import { runCli } from '../support/cli.js';
import { makeFolder } from '../support/repository.js';
import { calls, makeCall } from './calls.js';
import { recorded } from './project.js';

/** The fields that a script decides by. The others, such as messages and counts of attempts, keep only their type. */
const decisive =
  /^\.(version|outcome|errorCode|evidence|patchEncoding|files|patchedFiles|tests|failedTests|closed|mode|entry|receipt|uncommitted|structureOnly|ready|checks\[]\.name|proof\.(fixed|stillRed|green|scope|evidence))\b/;

/** A line for each field at any depth, such as `.attempts[].number: number` or `.outcome = "fixed"`. */
function fieldsOf(value: unknown, at = ''): string[] {
  if (Array.isArray(value)) return [`${at}: array`, ...value.flatMap((item) => fieldsOf(item, `${at}[]`))];
  if (value && typeof value === 'object') {
    return [`${at}: object`, ...Object.entries(value).flatMap(([key, item]) => fieldsOf(item, `${at}.${key}`))];
  }
  return [decisive.test(at) ? `${at} = ${JSON.stringify(value)}` : `${at}: ${value === null ? 'null' : typeof value}`];
}

function assertKept(then: string[], now: string[], message?: string) {
  assert.notDeepEqual(then, []);
  const lost = [...new Set(then)].filter((item) => !now.includes(item));
  assert.deepEqual(lost, [], message && `Lost: ${lost.join(', ')}\n${message}`);
}

describe('the JSON and exit code of 0.1.0', () => {
  const statuses = ({ checks = [] }) => checks.map(({ name, status }) => `${name} is ${status}`);

  for (const [name, then] of Object.entries<{ exitCode: number; json: object }>(JSON.parse(recorded('endings.json')))) {
    it(name, async () => {
      const { exitCode, json } = await makeCall(calls[name]);
      const facts = (result) => [...fieldsOf(result), ...statuses(result)];
      assertKept(facts(then.json), facts(json), JSON.stringify(json));
      assert.equal(exitCode, then.exitCode);
    });
  }
});

describe('the help of 0.1.0', () => {
  /** The commands, arguments and flags that a help text lists, each flag with whether it takes a value. */
  const listed = (help: string) =>
    [...help.matchAll(/^ {2}(\S+(?: --\S+)?(?: <)?)/gm)].map(([, term]) => term.replace(/^(\w+) <$/, '$1'));

  for (const command of ['closed-loop', 'fix', 'verify', 'check', 'hook', 'doctor']) {
    it(`has all that ${command} listed`, async () => {
      const args = command === 'closed-loop' ? ['--help'] : [command, '--help'];
      const { exitCode, stdout } = await runCli(args, { cwd: makeFolder() });
      assertKept(listed(recorded(`help/${command}.txt`)), listed(stdout));
      assert.equal(exitCode, 0);
    });
  }
});

describe('the manifest of 0.1.0', () => {
  const then = JSON.parse(recorded('manifest.json'));
  const { commands, configuration } = manifest.contributes;

  it("keeps the extension's id, under which the editor stores its state, and the command's name", () => {
    assert.deepEqual([manifest.publisher, manifest.name, manifest.bin], [then.publisher, then.name, then.bin]);
  });

  it('keeps every command id', () => {
    const ids = commands.map(({ command }) => command);
    assertKept(then.commands, ids);
  });

  it('keeps every setting, with its type and scope, and takes every value that it took', () => {
    for (const [id, old] of Object.entries<Record<string, never>>(then.settings)) {
      const { type, scope, items, minimum = -Infinity, maximum = Infinity } = configuration.properties[id] ?? {};
      assert.deepEqual([id, type, scope], [id, old.type, old.scope]);
      assert.ok(minimum <= (old.minimum ?? -Infinity) && maximum >= (old.maximum ?? Infinity), id);
      if (items?.enum) assertKept(old.items['enum'], items.enum);
    }
  });
});
