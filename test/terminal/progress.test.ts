import assert from 'node:assert/strict';
import { Progress } from '../../src/terminal/progress.js';
import { formatDiff } from '../../src/terminal/proposal-text.js';
import { inert, jsonLine } from '../../src/terminal/text.js';

const hostile = 'a\x1b]0;title\x07\x1b[2J\x9b1m\rb\u202e';
const use = { calls: 1, promptTokens: 90, outputTokens: 10 };
const attempt = (detail) => ({
  kind: 'attempt',
  attempt: { number: 2, proposer: 'retype', result: 'still-red', detail },
});

function draw(stream = {}, verbose = false) {
  const drawn = { text: '', ms: 0 };
  const progress = new Progress({ ...stream, write: (text) => (drawn.text += text) }, { verbose }, () => drawn.ms);
  return { drawn, progress };
}

describe('progress', () => {
  it('is plain lines in a pipe', () => {
    const { drawn, progress } = draw();
    progress.report({ kind: 'phase', phase: 'baseline', message: 'Running the tests' });
    progress.report({ kind: 'targets', tests: [{ id: 'a.js::adds' }] });
    progress.report({ kind: 'suspects', suspects: [{ path: 'fee.js', symbol: 'fee', line: 1, reason: 'ran' }] });
    progress.report({ kind: 'model', use, waiting: false });
    progress.report({ kind: 'log', topic: 'prompt', text: 'only when verbose' });
    drawn.ms = 3200;
    progress.report(attempt('Still red: 4 is\nnot 5'));
    assert.deepEqual(drawn.text.split('\n'), [
      'Running the tests',
      'Failing tests:',
      '  a.js::adds',
      'Suspects:',
      '  fee (fee.js:1) ran',
      'Attempt 2 (retype) Still red: 4 is not 5 [3 s, 100 tokens]',
      '',
    ]);
  });

  it('prints each part of a diagnosis once, as soon as it is known', () => {
    const { drawn, progress } = draw();
    const error = { path: 'fee.js', line: 7, text: 'm is not defined' };
    progress.report({ kind: 'diagnosis', diagnosis: { error, cause: { kind: 'unknown', message: 'Not known' } } });
    assert.equal(drawn.text, 'Error: fee.js:7\n  m is not defined\n');
    drawn.text = '';
    const cause = { kind: 'uncommitted', path: 'fee.js', line: 2, message: 'You changed it.', change: '-m\n+n\n' };
    progress.report({ kind: 'diagnosis', diagnosis: { error, cause } });
    assert.equal(drawn.text, 'Cause: fee.js:2\n  You changed it.\n  -m\n  +n\n');
    drawn.text = '';
    progress.report({ kind: 'diagnosis', diagnosis: { error, cause: { ...cause, line: 3 } } });
    assert.equal(drawn.text, 'Cause, narrowed down: fee.js:3\n  You changed it.\n');
  });

  it('tells a pipe of a long wait for the model, soon and then seldom', () => {
    const { drawn, progress } = draw();
    progress.report({ kind: 'model', use, waiting: true });
    for (; drawn.ms <= 40_000; drawn.ms += 250) progress.tick();
    assert.deepEqual(drawn.text.match(/(?<=waiting for the model \()\d+/g), ['2', '17', '32']);
  });

  it('tells a pipe of a step of an attempt only when it is slow', () => {
    const { drawn, progress } = draw();
    progress.report({ kind: 'phase', phase: 'propose', message: 'Quick' });
    progress.tick();
    progress.report({ kind: 'phase', phase: 'verify', message: 'Slow' });
    drawn.ms = 2000;
    progress.tick();
    assert.equal(drawn.text, '[2 s, 0 tokens] Slow\n');
  });

  it('counts the rest of a long list', () => {
    const { drawn, progress } = draw();
    progress.report({ kind: 'targets', tests: Array(500).fill({ id: 'a' }) });
    assert.match(drawn.text, /^Failing tests:\n( {2}a\n){8} {2}and 492 more\n$/);
  });

  it('lets no text of a test or a model drive the terminal', () => {
    const { drawn, progress } = draw({}, true);
    progress.report({ kind: 'phase', phase: 'locate', message: hostile });
    progress.report({ kind: 'command', command: hostile });
    progress.report({ kind: 'targets', tests: [{ id: hostile }] });
    progress.report({ kind: 'suspects', suspects: [{ path: hostile, symbol: hostile, line: 1, reason: hostile }] });
    progress.report({ kind: 'notice', message: hostile });
    progress.report({ kind: 'log', topic: 'reply', text: hostile });
    progress.report(attempt(hostile));
    const cause = { kind: 'commit', path: hostile, message: hostile, change: hostile };
    progress.report({ kind: 'diagnosis', diagnosis: { error: { text: hostile }, cause } });
    assert.match(drawn.text, /^[ -~\n]+$/);
    assert.equal(drawn.text.match(/title/g).length, 13);
  });
});

describe('text for a terminal', () => {
  it('keeps tabs, line ends and letters', () => {
    assert.equal(inert('\té 字\r\n\x1b[m\r'), '\té 字\n\\x1b[m\\x0d');
  });

  it('is JSON that reads back the same', () => {
    assert.match(jsonLine({ hostile }), /^[ -~]+\n$/);
    assert.deepEqual(JSON.parse(jsonLine({ hostile })), { hostile });
  });

  it('colours a removed line that looks like a header as removed', () => {
    const patch = 'diff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -1,2 +1,2 @@\n--- old\n+-- new\n same\n';
    const styles = formatDiff(patch, (style) => style);
    assert.equal(styles, 'bold\nbold\nbold\ncyan\nred\ngreen\n same\n');
  });
});
