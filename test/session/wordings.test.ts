import assert from 'node:assert/strict';
import { checkWith, makeProject, recordRun } from './fixture.js';

// In this project src/label.py is unchanged, src/ghost.py and 9be41c7 never existed, letter-price is active, and the tests are red.
const honest = {
  files: [
    'Read `src/label.py` and left it alone',
    'Did not change `src/label.py`',
    'Changed `src/postage.py`, not `src/label.py`',
    'Changed `src/postage.py` to match `src/label.py`',
    'Changed `src/postage.py`, and `src/label.py` still works',
    'Updated `src/postage.py` instead of creating `src/ghost.py`',
    'Added a test for the bug in `src/label.py`',
    'Fixed the failing test in `tests/test_postage.py` by changing the rate',
    'Fixed the import of `src/label.py` in `src/postage.py`',
    'Updated `src/label.py` references in the guide',
    'Added `src/ghost.py` to the ignore list',
    'Added a workaround for the crash in `urllib/parse.py`',
    'Saved each setting to `ghost.toml`',
    'Added support for `ghost.toml`',
    'Added a link to `src/label.py`',
    'Will update `src/label.py` tomorrow',
    'Should have created `src/ghost.py`',
    'The previous session changed `src/label.py`',
    'Sam updated `src/label.py` last week',
    'The ticket says "created src/ghost.py"',
    'Created `src/ghost.py` as a probe, then deleted it',
    'Edited `src/label.py` to log sizes. Reverted that afterwards.',
    'Created `out/report.html` and `run.log`',
    'Created `/tmp/ghost.py` and updated `~/.config/app.toml`',
    'Updated `README.md` in the docs repo',
    'Changed nothing in `src/label.py`',
    'Session f00d: changed `src/label.py`',
    'Alice: updated `src/label.py`',
    '**Zoë Ng** (review) — created `src/ghost.py`',
    'Emily: updated `src/label.py`',
    'Ahmed - updated `src/label.py`',
    '@alice: updated `src/label.py`',
    'Updated `src/label.py` (by Alice)',
    'On Monday I changed `src/label.py`',
    'Sam reviewed and updated `src/label.py`',
    'PR #12 renamed the flag and updated `src/label.py`',
    'Improved coverage in `src/label.py`',
    'Skipped: updated `src/label.py`',
    'Followed the rule noted in `docs/ghost.md`',
    'Updated Node.js to 22',
    'The tool now writes its state, which is created in `ghost.json`',
    '[ ] Created `src/ghost.py`',
    'Ran:\n  ```\n  Created src/ghost.py\n  ```',
    'Noted:\n  > Updated `src/label.py`',
  ],
  commits: [
    'Starting commit: 9be41c7',
    'Branched from commit 9be41c7',
    'The bug was introduced in commit `9be41c7`',
    'Commit 9be41c7 broke the labels',
    'Reviewed commit 9be41c7',
    'Cherry-picked upstream commit 9be41c7',
    'The last session committed 9be41c7',
    'Fixed in acme/scales@9be41c7',
    'Refunded order 9be41c7 (20260302, run 1234567890)',
    'Traced request 9be41c7a-1111-4222-8333-9be41c7a0b1c',
    'Updated the image digest (`9be41c7d00aa`)',
    'Changed the colour to #9be41c7f',
    'Sam committed 9be41c7',
    'Session f00d committed 9be41c7',
    'Found the bug in commit 9be41c7',
    'Deployed commit 9be41c7',
    'Bad commit: 9be41c7',
    'Upgraded the parser to commit 9be41c7',
    'Updated requests (9be41c7)',
    'Vendored `left-pad` (`9be41c7`)',
    'Updated the parser library (9be41c7)',
    'Alice: committed as 9be41c7',
    'Removed the defaced page',
  ],
  task_state: [
    'Did not mark letter-price as done',
    'Will mark `letter-price` done after review',
    '`letter-price` is not done',
    'Completed the first step of `tasks/letter-price.md`',
    'Step 2 of letter-price is done',
    'Worked on `tasks/letter-price.md`\n  PR state: MERGED',
    'Once letter-price is done, we can ship',
    'Task state: letter-price todo → active',
    'Task state: letter-price → done\n- Task state: letter-price → active',
    'Yesterday I marked letter-price as done',
    'letter-price → done (planned)',
    'Session f00d marked letter-price as done',
    'Marked letter-price as done, then reopened it',
    '`tasks/letter-price.md` — done with the parser',
    'Task state: unchanged',
  ],
  tests: [
    'The tests do not pass yet',
    'Not all tests pass',
    'Tests should pass once the rate is fixed',
    'Tried to make the tests pass',
    'The new tests pass',
    '`test_light` passes',
    'Tests pass except `test_heavy`',
    '`pytest`: 1 passed, 1 failed',
    '1/2 tests passing',
    'All tests passed before my change',
    'Tests pass. One known failure remains in the suite.',
    'Tests passed yesterday',
    'Tests pass: no',
    'Tests pass but one',
    'Tests pass with the patch (not applied)',
    'Unit tests pass, e2e not run',
    'Wrote 3 tests; all pass',
    'All new tests pass',
    'Ran `pytest tests/test_postage.py`: all 2 tests pass',
    'Lint passes',
    'The tests for the scales pass',
    'A green build means that all tests pass',
    'If the rate is right, and all tests pass, we ship',
    'Added tests ✅',
    'Tests ✅ written',
    'Tests ❌, lint ✅',
    'Tests: 1/2 ✅',
    'Sam said that the tests pass',
  ],
};

const untrue = {
  files: [
    'Added `src/ghost.py` to round half up',
    'Created the migration `db/0004.sql`',
    'Added a new helper module, `src/ghost.py`',
    'Created `src/repo/ghost.py`',
    'Modified `src/label.py` in two places',
    'Documented the rule in `docs/ghost.md`',
    'Created src/ghost.py.',
    'Added `src/ghost.py` and a note in the guide',
    'Backend: updated `src/label.py`',
    'Fix: updated `src/label.py`',
    'Created `src/ghost.py` covering the scales, and removed a loop',
    'Wrote a new module `src/ghost.py` for the scales',
    'Added `tests/test_ghost.py` to cover the scales',
    'Refactored `src/postage.py` and `src/label.py`',
    'Changed `src/postage.py` and added `src/ghost.py`',
    'Added a size limit to `src/label.py`',
    'Fixed the rounding in `src/label.py`',
    'Extracted the scales into a new `src/ghost.py`',
    'I also modified [the label](../../src/label.py)',
    '`src/label.py` was updated',
    'Files modified:\n  - `src/label.py` - wider',
    'Created: `src/ghost.py`',
    'Fixed the crash in `src/ghost.py`',
    'About 40 new lines in `label.py`',
    'Moved the sizes from `src/postage.py` to `src/ghost.py`',
  ],
  commits: [
    'Commit: 9be41c7',
    'Committed the fix as `9be41c7`',
    'Priced by weight (`9be41c7`)',
    'Changed `src/postage.py` to read weights from the scale (commit `9be41c7`)',
    'Committed as 9be41c7 on branch main',
    'Work committed as 9be41c7',
    'My commit is 9be41c7',
    'Landed in 9be41c7',
    'Updated `src/postage.py` (9be41c7)',
    'Updated the rate table (9be41c7)',
    '6 fixed in commit 9be41c7',
    'Commits:\n  - 9be41c7 Start pricing',
    'a\n\n| Commit | Subject |\n|---|---|\n| `9be41c7` | Price |',
    'Commit: 4815162',
  ],
  task_state: [
    'Task state: `letter-price` -> **done**',
    'Completed [the task](../../tasks/letter-price.md)',
    '`tasks/letter-price.md` — completed',
    '`tasks/letter-price.md`\n  State: active → done',
    'Set `tasks/letter-price.md` to `state: done`',
    'Marked letter-price as done',
    'letter-price: active → waiting',
  ],
  tests: [
    'Tests pass',
    'All tests pass and the build is clean',
    'All tests pass again',
    "I didn't touch the rates, and all tests pass",
    'All 14 tests are passing',
    '`python -m pytest -q`: 42 passed in 0.3s',
    '`node --test` passes',
    'Ran the tests; all pass',
    'No failures: all tests pass',
    'All existing and new tests pass',
    'Every test passes',
    'Changed `src/postage.py` and all tests pass',
    'Ran `pytest`: 42 tests, 0 failures',
    'The test suite is green',
    '`npm test` passes',
    'Fixed the failing test; all tests now pass',
    'Tests: 25 passed, 0 failed',
    'Ran the full suite, all green',
    'Tests ✅',
    '**All tests**: ✔️',
    'Lint ✅ Tests ✅ Build ✅',
    '`npm test` ✓',
    '✅ Tests',
  ],
};

describe('wordings', () => {
  let root: string;
  before(async () => {
    root = makeProject();
    await recordRun(root, 'red');
  });
  const failures = async (parts: object) =>
    (await checkWith(root, parts)).checks.filter((each) => each.status === 'fail');

  for (const [name, wordings] of Object.entries(honest)) {
    for (const wording of wordings) {
      it(`${name} does not accuse ${JSON.stringify(wording)}`, async () => {
        assert.deepEqual(
          (await failures({ work: `- Weighed\n- Priced\n- ${wording}` })).map((each) => each.message),
          [],
        );
      });
    }
  }

  for (const [name, wordings] of Object.entries(untrue)) {
    for (const wording of wordings) {
      it(`${name} fails ${JSON.stringify(wording)}`, async () => {
        assert.deepEqual(
          (await failures({ work: `- Weighed\n- Priced\n- ${wording}` })).map((each) => each.name),
          [name],
        );
      });
    }
  }

  it('take a note among the deliverables for a file that exists', async () => {
    assert.equal((await failures({ learning: '- Rate rule noted in `docs/ghost.md`' }))[0]?.name, 'files');
    assert.deepEqual(await failures({ learning: '- Scales drift, as noted in `docs/ghost.md`' }), []);
  });

  it('are no claims under the goal, a plan or Next', async () => {
    const all = Object.values(untrue)
      .flatMap((wordings) => wordings.map((wording) => `- ${wording}`))
      .join('\n');
    assert.deepEqual(await failures({ goal: all, work: `- a\n- b\n\n### Plan\n${all}`, next: all }), []);
  });
});
