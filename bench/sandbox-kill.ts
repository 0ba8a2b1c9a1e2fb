// Kills `verify` and `fix` at random moments: npx tsx bench/sandbox-kill.ts [--kills 50] [--seed 1]
// Each time, the workspace must be unchanged, the tests must end, and the next run must clear what was left.
// It needs `npm run build` first.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { runCli, startCli } from '../test/support/cli.js';
import { hashTree, makeFolder, makeRepository, writeFiles } from '../test/support/repository.js';
import { startScriptedOllama } from '../test/support/scripted-ollama.js';

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '50' }, seed: { type: 'string', default: '1' } },
});
const kills = Number(values.kills);
assert.ok(kills > 0, '--kills takes a number above 0.');

const area = (operator: string) => `function area(w, h) {\n  return w ${operator} h;\n}\n`;
const root = makeRepository({
  ...Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`data/${n % 20}/${n}.txt`, `${n}\n`])),
  '.gitignore': 'node_modules/\nlocal.json\n',
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'area.js': `${area('+')}module.exports = { area };\n`,
  'area.test.js': `const { area } = require('./area.js');
require('node:test')('area', () => {
  require('node:fs').writeFileSync('node_modules/log', require('unit'));
  require('node:child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e3)', __dirname], { detached: true, stdio: 'ignore' }).unref();
  require('node:assert').equal(area(3, 4), 12);
});\n`,
});
writeFiles(root, { 'node_modules/unit/index.js': "module.exports = 'cm';", 'local.json': '{}' });
const patch =
  '--- a/area.js\n+++ b/area.js\n@@ -1,3 +1,3 @@\n function area(w, h) {\n-  return w + h;\n+  return w * h;\n }\n';
const ollama = await startScriptedOllama({ chat: `\`\`\`js\n${area('*')}\`\`\`` });
const commands = {
  verify: ['verify', '-'],
  fix: ['fix', '--host', ollama.host, '--proposers', 'rewrite'],
};
const temp = makeFolder();
const before = hashTree(root);

const spansMs: Record<string, number> = {};
for (const [name, args] of Object.entries(commands)) {
  const started = performance.now();
  const { exitCode, stderr } = await runCli(args, { cwd: root, env: { TMPDIR: temp }, input: patch });
  assert.equal(exitCode, 0, stderr);
  spansMs[name] = performance.now() - started;
}

const counts = { verify: 0, fix: 0, leftSandbox: 0, unchanged: 0, testsEnded: 0, cleared: 0 };
for (let draw = 0; counts.verify + counts.fix < kills; draw++) {
  const done = counts.verify + counts.fix;
  const name = done % 2 === 0 ? 'verify' : 'fix';
  // Half of the runs are confined by bubblewrap, and half by unshare.
  const env = { TMPDIR: temp, CLOSED_LOOP_BUBBLEWRAP: done % 4 < 2 ? '0' : '1' };
  const run = startCli(commands[name], { cwd: root, env, input: patch });
  await Promise.race([delay(random(draw) * spansMs[name], undefined, { ref: false }), run.done]);
  run.child.kill('SIGKILL');
  // A run that was over before its moment came was not killed, and does not count.
  if ((await run.done).exitCode !== null) continue;

  counts[name]++;
  if (await testsEnd()) counts.testsEnded++;
  if (fs.readdirSync(temp).length > 0) counts.leftSandbox++;
  if (hashTree(root) === before) counts.unchanged++;
  const next = await runCli(['verify', '--test-command', 'true'], { cwd: root, env });
  if (next.exitCode === 0 && fs.readdirSync(temp).length === 0) counts.cleared++;
}
await ollama.close();

console.log(`Killed ${counts.verify} runs of verify and ${counts.fix} of fix; ${counts.leftSandbox} left a sandbox.`);
console.log(`The workspace was unchanged:       ${counts.unchanged} of ${kills}`);
console.log(`The tests and their children ended: ${counts.testsEnded} of ${kills}`);
console.log(`The next run cleared the rest:     ${counts.cleared} of ${kills}`);
process.exitCode = [counts.unchanged, counts.testsEnded, counts.cleared].every((count) => count === kills) ? 0 : 1;

function random(draw: number) {
  return createHash('sha256').update(`${values.seed}:${draw}`).digest().readUInt32BE() / 2 ** 32;
}

/** Whether every process that names the sandbox goes within five seconds. */
async function testsEnd() {
  for (let tries = 0; tries < 25; tries++) {
    if (!execFileSync('ps', ['-axww', '-o', 'args='], { encoding: 'utf8' }).includes(temp + path.sep)) return true;
    await delay(200);
  }
  return false;
}
