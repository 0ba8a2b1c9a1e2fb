import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { fixedFee, until } from './fee-project.js';
import { model, read, run, useScriptedModel } from './host.js';

describe('a second opinion', () => {
  useScriptedModel();

  it('is tied to a changed line, can fail or be cancelled, and never holds Apply up', async () => {
    await run('fix');
    model.reply = { status: 500, error: 'out of memory' };
    assert.match((await run('secondOpinion')).message, /^There is no second opinion.*out of memory/);

    model.reply = 'Line 2: A negative amount gets a fee too.';
    assert.match((await run('secondOpinion')).message, /^1 finding from scripted/);
    assert.match(JSON.stringify(model.server.generating().at(-1)!.body.messages), /fee\(3\), 5/);
    await run('showReviewText');
    await until(() => vscode.window.activeTextEditor?.document.uri.path === '/Review.log');
    assert.match(vscode.window.activeTextEditor!.document.getText(), /fee\.js:2 \(correctness, .*A negative amount/);

    model.reply = { end: 'hang' };
    for (const command of ['cancel', 'apply']) {
      const asked = model.server.generating().length;
      const asking = run('secondOpinion');
      await until(() => model.server.generating().length > asked);
      await run(command);
      assert.equal(await asking, undefined);
      await model.server.generating().at(-1)!.closed;
    }
    assert.equal(read('fee.js'), fixedFee);
  });
});
