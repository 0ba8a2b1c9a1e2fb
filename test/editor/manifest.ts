import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import manifest from '../../package.json';
import { inert } from '../../src/editor/plain-text.js';
import { runsTests } from '../../src/editor/start/test-command-line.js';
import { defaults } from '../../src/fix/defaults.js';
import { defaultTestTimeoutMs } from '../../src/sandbox/verify.js';
import { installedPath } from '../../src/workspace/installation.js';

const { commands, configuration } = manifest.contributes;

describe('the manifest', () => {
  it("has the loop's defaults, and keeps the host out of a repository's reach", () => {
    const settings = configuration.properties;
    assert.equal(settings['closedLoop.timeLimitSeconds'].default * 1000, defaults.timeLimitMs);
    assert.equal(settings['closedLoop.testTimeoutSeconds'].default * 1000, defaultTestTimeoutMs);
    assert.equal(settings['closedLoop.maxCalls'].default, defaults.maxCalls);
    assert.equal(settings['closedLoop.seed'].default, defaults.seed);
    assert.equal(settings['closedLoop.host'].scope, 'machine');
  });

  it('names only commands that are registered, and files that exist', async () => {
    await vscode.extensions.getExtension(`${manifest.publisher}.${manifest.name}`)!.activate();
    const registered = await vscode.commands.getCommands();
    const text = JSON.stringify(manifest);
    for (const [id] of text.matchAll(/(?<=command"?:"?)closedLoop\.\w+/g)) assert.ok(registered.includes(id), id);
    for (const [file] of text.matchAll(/(?:media|schemas)\/[^"]+/g))
      assert.ok(fs.existsSync(installedPath(file)), file);
  });

  it('is all in the manual', () => {
    const manual = fs.readFileSync(installedPath('docs', 'editor.md'), 'utf8');
    for (const id of [...commands.map(({ command }) => command), ...Object.keys(configuration.properties)]) {
      assert.ok(manual.includes(`\`${id}\``), id);
    }
  });
});

describe('text from outside', () => {
  it('cannot become a link in a notification', () => {
    assert.doesNotMatch(inert('[Apply](command:workbench.action.quit) [a](https://example.com)'), /\]\(/);
  });

  it('is a test command only where it runs tests and nothing else', () => {
    const tests = [
      'pytest',
      '.venv/bin/python -m pytest -k "fee and not slow"',
      'uv run pytest tests/test_fee.py',
      'CI=1 npm run test:unit -- --bail',
      'cd web && pnpm test',
      'npx vitest run',
      'node --import tsx --test',
      'go test ./...',
      './gradlew test',
      'mvn -q clean test',
    ];
    const others = ['ls test', 'pip install pytest', 'npm test && git push', 'pytest > out', 'jest $(ls)', 'npm testx'];
    assert.deepEqual([...tests, ...others].filter(runsTests), tests);
  });
});
