import assert from 'node:assert/strict';
import { admit } from '../../src/fix/guard/guard.js';
import { readReply } from '../../src/fix/reply/read-reply.js';
import { Sight } from '../../src/fix/reply/sight.js';
import { unlocatedContext } from './context.js';
import { block, fix } from './fixture.js';

const plot = `function edge(w, h) {
  return w + h;
}

function area(w, h) {
  if (w < 0) return 0;
  return w + h;
}

module.exports = { area, edge };
`;
const project = { 'src/plot.js': plot, 'plot.test.js': 'assert.equal(area(3, 5), 15);\n' };
const mended = plot.replace('0;\n  return w + h', '0;\n  return w * h');
const area = 'function area(w, h) {\n  if (w < 0) return 0;\n  return w * h;\n}';
const hunk = ' function area(w, h) {\n   if (w < 0) return 0;\n-  return w + h;\n+  return w * h;\n }';
const swap = (before, after) => `<<<<<<< SEARCH\n${before}\n=======\n${after}\n>>>>>>> REPLACE`;
const call = (name, args) => JSON.stringify({ name, arguments: args });

/** The first file after the reply, of which the prompt showed `symbols`, or why the reply fell. */
async function read(reply, files = project, symbols = ['area']) {
  const context = await unlocatedContext(files);
  const file = await context.codebase.file(Object.keys(files)[0]);
  const places = file.definitions
    .filter(({ symbol }) => symbols.includes(symbol))
    .map((definition) => ({ file, definition }));
  const outcome = await admit(await readReply(reply, context, new Sight(places)), { ...context, mask: String });
  return 'result' in outcome ? `${outcome.result}: ${outcome.detail}` : outcome.texts.get(file.path);
}

describe('the shape of a reply', () => {
  const shapes = {
    "git's diff with wrong numbers": block(
      `diff --git a/src/plot.js b/src/plot.js\nindex 1a..2b\n--- a/src/plot.js\n+++ b/src/plot.js\n@@ -40,9 +40,2 @@\n${hunk}`,
      'diff',
    ),
    'a diff with no header, in a fence for code': block(hunk),
    'a diff with no context, of a line that is there twice': block('- return w + h;\n+ return w * h;', 'diff'),
    'a diff with misquoted context': block(hunk.replace('w < 0', 'w <= 0').replace(' function', 'function'), 'diff'),
    'a diff with no fence, between prose': `The sign:\n--- plot.js\n+++ plot.js\n@@ ... @@\n${hunk}\nThat is all.`,
    'a diff with CRLF': block(hunk, 'diff').replaceAll('\n', '\r\n'),
    'a diff after the old code': `${block(area.replace('*', '+'))}\nFor plot.test.js:\n${block(hunk, 'diff')}`,
    'a diff that fits nowhere, and the function': `${block('-  return a;\n+  return b;', 'diff')}\n${block(area)}`,
    "apply_patch's format": `*** Begin Patch\n*** Update File: src/plot.js\n@@ function area\n${hunk}\n*** End Patch`,
    'search and replace': `src/plot.js\n${block(swap('  if (w < 0) return 0;\n  return w + h;', '  if (w < 0) return 0;\n  return w * h;'))}`,
    'search and replace with no indentation or fence': swap('return w + h;', 'return w * h;'),
    'two replacements, one on top of the other': `${swap('return w + h;', 'return w - h;')}\n${swap('return w - h;', 'return w * h;')}`,
    'a call that writes a file': block(call('write', { filePath: 'src/plot.js', content: area }), 'json'),
    'a call that replaces part of a line': `<tool_call>\n${call('edit', { path: '/repo/src/plot.js', old_string: 'w + h', new_string: 'w * h' })}\n</tool_call>`,
    'a call with its arguments in a string': JSON.stringify({
      tool_calls: [
        {
          function: {
            name: 'edit',
            arguments: JSON.stringify({ file: 'plot.js', edits: [{ search: 'w + h', replace: 'w * h' }] }),
          },
        },
      ],
    }),
    'a call that holds a diff': call('apply_patch', { input: `@@\n${hunk}` }),
    'a call with real line ends in its string': `{"name": "write", "arguments": {"code": "${area}"}}`,
    'a call in tags': `<tool_call>\n<function=edit>\n<parameter=path>\nplot.js\n</parameter>\n<parameter=old_str>\nw + h\n</parameter>\n<parameter=new_str>\nw * h\n</parameter>\n</function>\n</tool_call>`,
    'escaped line ends in the whole reply': JSON.stringify(block(area)),
    'escaped line ends in the code': block(area.replaceAll('\n', '\\n')),
    'HTML entities': block(area.replace('<', '&lt;')),
  };
  for (const [name, reply] of Object.entries(shapes)) {
    it(`may be ${name}`, async () => assert.equal(await read(reply), mended));
  }

  const falls = {
    'lines that are not there': [block('-  return a;\n+  return b;', 'diff'), /^no-code.*no single place/],
    'code that was not shown': [
      block(' function edge(w, h) {\n-  return w + h;\n+  return w;', 'diff'),
      /^refused.*not shown/,
    ],
    'a diff of the test': [
      block('--- plot.test.js\n-assert.equal(area(3, 5), 15);\n+assert.equal(area(3, 5), 8);', 'diff'),
      /^refused.*is a test/,
    ],
    'a call that only reads': [block(call('read', { path: 'src/plot.js' }), 'json'), /^no-code/],
  };
  for (const [name, [reply, why]] of Object.entries(falls)) {
    it(`offers nothing, given ${name}`, async () => assert.match(await read(reply), why));
  }

  it('guesses no place where two are as good', async () => {
    assert.match(await read(swap('return w + h;', 'return w * h;'), project, ['area', 'edge']), /no single place/);
  });

  it('indents the lines of a method that is quoted without its class, and adds an import', async () => {
    const source =
      'import os\n\n\nclass Plot:\n    def area(self):\n        if self.w:\n            return self.w\n        return 0\n';
    const diff =
      '@@\n import os\n+import math\n@@\n def area(self):\n     if self.w:\n-        return self.w\n+        return math.pi\n+    if self.h:\n+        return 1\n     return 0';
    const expected = source
      .replace('os\n', 'os\nimport math\n')
      .replace('return self.w', 'return math.pi\n        if self.h:\n            return 1');
    assert.equal(await read(block(diff, 'diff'), { 'plot.py': source }, ['Plot.area']), expected);
  });

  it('leaves alone the escapes, entities and JSON that the code means', async () => {
    const code = area.replace('w * h', `['a\\nb'.replace('&', '&amp;'), {"path": "plot.js", "content": "x"}]`);
    assert.match(await read(block(code)), /'a\\nb'.replace\('&', '&amp;'\), \{"path"/);
  });
});

describe('a model that cannot continue code', () => {
  it('is soon asked for no more lines', async () => {
    const body = Array.from({ length: 20 }, (_, index) => `  n = n * ${index} + 1;\n`).join('');
    const files = { 'fee.js': `function fee(n) {\n${body}  return n;\n}\nmodule.exports = { fee };\n` };
    const generate = [{ chunks: [' l', ' l', ' l'], end: 'length' }, ' the the ) the'];
    const { model, outcome } = await fix({ files, generate, request: { proposers: ['retype'], maxCalls: 200 } });
    assert.equal(outcome, 'not-fixed');
    assert.ok(model.calls > 1 && model.calls <= 8, `${model.calls} calls`);
  });
});
