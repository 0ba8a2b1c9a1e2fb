import assert from 'node:assert/strict';
import { profileFor } from '../../src/sandbox/confine/seatbelt.js';
import { portsInNetstat } from '../../src/sandbox/confine/services.js';
import { familyIn, rowsInListing } from '../../src/sandbox/confine/usage.js';
import {
  assertGreen,
  inSandbox,
  isolateSandboxes,
  makeNodeProject,
  timeoutMs,
  withOperator,
} from '../sandbox/fixtures.js';
import { runCli } from '../support/cli.js';
import { useLayer } from '../support/layers.js';
import { startScriptedOllama } from '../support/scripted-ollama.js';

const bounds = { memoryMb: 200, processes: 20, diskMb: 30 };
const config = { '.closed-loop.json': JSON.stringify({ bounds }) };
// Each takes a few times its bound and then waits, so a bound that failed would not harm this machine.
const wait = 'setInterval(() => {}, 1000);';
const greed = {
  memory: `globalThis.held = Buffer.alloc(500e6, 1); ${wait}`,
  processes: "for (let n = 0; n < 40; n++) require('node:child_process').spawn('sleep', ['60']);",
  disk: `require('node:fs').writeFileSync(process.env.HOME + '/log', Buffer.alloc(90e6, 1)); ${wait}`,
};

describe("a candidate's bounds", () => {
  isolateSandboxes();

  for (const layer of ['bubblewrap', 'guards'] as const) {
    it(`stop it, and name the one that it hit, under ${layer}`, async function () {
      useLayer(layer, this);
      const root = makeNodeProject(config);
      await inSandbox(root, { granted: [{ kind: 'unconfined' }] }, async (sandbox) => {
        assertGreen(await sandbox.run({ changes: [withOperator(root, 'area.js', '*')], timeoutMs }));
        for (const [kind, code] of Object.entries(greed)) {
          const changes = [{ path: 'area.js', before: null, after: Buffer.from(code) }];
          const { ending, stopped } = await sandbox.run({ changes, timeoutMs: 30_000 });
          assert.deepEqual([ending, stopped?.kind], ['timed-out', kind]);
        }
      });
    });
  }

  it("do not hold for the user's own code", async () => {
    const area = 'const held = Buffer.alloc(300e6, 1);\nexports.area = (w, h) => w * h;\nsetTimeout(() => held, 400);';
    const root = makeNodeProject({ ...config, 'area.js': area });
    await inSandbox(root, {}, async (sandbox) => assertGreen(await sandbox.run({ timeoutMs })));
  });

  it('are named by the attempt', async () => {
    const cwd = makeNodeProject({
      ...config,
      'area.js': 'function area(w, h) {\n  return w + h;\n}\nexports.area = area;\n',
    });
    const reply =
      '```js\nfunction area(w, h) {\n  const held = Buffer.alloc(500e6, 1);\n  while (held) w++;\n  return w * h;\n}\n```';
    const ollama = await startScriptedOllama({ chat: () => reply });
    const flags = ['--json', '--host', ollama.host, '--proposers', 'rewrite', '--max-calls', '1'];
    const result = JSON.parse((await runCli(['fix', ...flags], { cwd }).finally(() => ollama.close())).stdout);
    assert.equal(result.outcome, 'not-fixed');
    assert.match(result.attempts[0].detail, /bound of 200 MB of memory/);
    assert.match(result.confinement, /^Confined /);
  });
});

describe('confinement on systems that are not this one', () => {
  it('reads the listening ports of macOS and Windows', () => {
    const mac = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.50123        127.0.0.1.5432         ESTABLISHED
udp4       0      0  *.8125                 *.*`;
    const windows = `  TCP    0.0.0.0:445            0.0.0.0:0              ABHÖREN\r
  TCP    127.0.0.1:50123        127.0.0.1:445          HERGESTELLT\r
  TCP    [::1]:6379             [::]:0                 ABHÖREN\r`;
    assert.deepEqual(portsInNetstat(mac), ['5432', '8080', '8125']);
    assert.deepEqual(portsInNetstat(windows), ['445', '6379']);
  });

  it("finds a command's descendants and orphans in a listing", () => {
    const rows = rowsInListing('  1 0 1 900\n 10 1 10 4\n 11 10 11 8\n 12 11 11 16\n 13 1 10 32\n 20 1 20 64\n');
    assert.deepEqual(
      familyIn(rows, 10).map(({ pid, bytes }) => [pid, bytes / 1024]),
      [
        [10, 4],
        [13, 32],
        [11, 8],
        [12, 16],
      ],
    );
  });

  it("closes the workspace after the folder that holds it, and the used ports, in macOS's profile", () => {
    const access = [
      { path: '/Users/a "b"', isWritable: true },
      { path: '/Users/a "b"/app', isWritable: false },
    ];
    const rules = profileFor({ access, hasNetwork: false, services: ['5432'] }, ['5432', '6379']).split('\n');
    const at = (rule: string) => rules.indexOf(rule);
    assert.ok(at('(deny file-write*)') < at('(allow file-write* (subpath "/Users/a \\"b\\""))'));
    assert.ok(
      at('(allow file-write* (subpath "/Users/a \\"b\\""))') <
        at('(deny file-write* (subpath "/Users/a \\"b\\"/app"))'),
    );
    assert.deepEqual(
      rules.filter((rule) => /deny network/.test(rule)),
      ['(deny network-outbound)', '(deny network-outbound (remote ip "localhost:6379"))'],
    );
  });
});
