import assert from 'node:assert/strict';
import fs from 'node:fs';
import { auditClaims } from '../../src/session/audit-claims.js';
import { openProject } from '../../src/session/project.js';
import { auditUnpushed, stillStanding } from '../../src/session/unpushed.js';
import { runCli } from '../support/cli.js';
import { commit, git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { recordRun, twoTests } from './fixture.js';

const makeShop = () =>
  makeRepository({
    '.gitignore': 'out/\n',
    'index.html': '<script src="vendor/leaflet@1"></script>',
    'src/postage.py': 'RATE = 1\n',
    'src/label.py': 'SIZE = 1\n',
    'src/old.py': '',
    'tests/test_postage.py': twoTests,
  });

/** Changes src/postage.py, adds src/scale.py and deletes src/old.py. */
function work(root: string) {
  writeFiles(root, { 'src/postage.py': 'RATE = load("rates.toml")\n', 'src/scale.py': 'GRAMS = 1\n' });
  fs.rmSync(`${root}/src/old.py`);
  return root;
}

const verdictsOf = ({ claims }) => claims.map(({ verdict }) => verdict).join();
const auditText = async (root: string, content: string, since?: string) =>
  auditClaims(await openProject(root), { text: { name: 'pr.md', content, voice: 'description' }, since });
const auditSince = async (root: string, since = 'HEAD^') => auditClaims(await openProject(root), { since });

describe('the claims of a text', () => {
  let root: string;
  before(() => (root = work(makeShop())));

  for (const [text, verdicts] of [
    ['I added `src/scale.py`, changed `src/postage.py` and deleted `src/old.py`.', 'confirmed,confirmed,confirmed'],
    [
      'I added `src/ghost.py`, changed `src/label.py` and deleted `src/label.py`.',
      'contradicted,contradicted,contradicted',
    ],
    ['## Summary\n- Add `src/scale.py`\n- Update `src/label.py`', 'confirmed,contradicted'],
    ['This PR adds `src/ghost.py`.', 'contradicted'],
    ['✅ Added src/scale.py\n✅ Added src/ghost.py', 'confirmed,contradicted'],
    ['| File | Change |\n|---|---|\n| `src/scale.py` | Added |\n| `src/ghost.py` | Added |', 'confirmed,contradicted'],
    [
      '| Status | File |\n|---|---|\n| Deleted | `src/label.py` |\n| Modified | `src/postage.py` |',
      'contradicted,confirmed',
    ],
    ['- **Location**: `/home/user/shop/src/scale.py`\n- Location: `/home/user/shop/ghost.md`', 'confirmed,unverified'],
    ['- F025: src/ghost.tsx - bulk actions', 'unverified'],
    ['Added `src/postage.py`', 'unverified'],
    ['Added `src/ghost.py` in the scales repo', 'unverified'],
    ['# PR #862\n\nFiles modified:\n- `docs/plugins.rst`', 'unverified'],
    ['## Completed\n- F025: src/ghost.tsx - bulk actions', 'contradicted'],
    ['COMPLETED:\n- F006: src/ghost.ts — a dropdown that calls deleteGoal', 'contradicted'],
    ['COMPLETED:\n- F006: src/ghost.ts — a probe, dropped in the end', 'unverified'],
    ['COMPLETED:\n- src/ghost.ts (example of the library)', 'unverified'],
    ['Created `hello.py` in `/tmp/demo`', 'unverified'],
    ['Created `out/ghost.py`', 'unverified'],
    ['Added `src/scale.js`', 'unverified'],
    ['Committed as 9be41c7.', 'contradicted'],
    ['## Test plan\n- [x] All tests pass\n- [ ] Created `src/ghost.py`', 'unverified'],
    ['To try it:\n\n1. Create `ghost.py`\n2. Update `src/label.py`', ''],
  ]) {
    it(`${JSON.stringify(text)} is ${verdicts || 'no claim'}`, async () => {
      assert.equal(verdictsOf(await auditText(root, text)), verdicts);
    });
  }

  it("is held against the branch's commits, or those after --since", async () => {
    const root = makeShop();
    git(root, 'branch', '-M', 'main');
    writeFiles(root, { 'src/label.py': 'SIZE = 2\n' });
    commit(root);
    const text = 'Changed `src/label.py`. Added `src/scale.py`.';
    git(root, 'checkout', '-qb', 'scales');
    commit(work(root));
    assert.equal(verdictsOf(await auditText(root, text)), 'unverified,confirmed');
    assert.equal(verdictsOf(await auditText(root, text, 'main')), 'contradicted,confirmed');
    assert.equal(verdictsOf(await auditText(root, text, 'main^')), 'confirmed,confirmed');
  });

  it('comes from a file or standard input, with the exit code of its verdict', async () => {
    const cwd = work(makeShop());
    writeFiles(cwd, { 'pr.md': Buffer.from('\ufeffDone.\r\n\r\nAdded `src/ghost.py`.\r\n', 'utf16le') });
    const { exitCode, stdout } = await runCli(['check', '--claims', 'pr.md'], { cwd });
    assert.match(stdout, /\[CONTRADICTED\] pr.md:3: says it created src\/ghost.py, but git has never had such a file/);
    assert.equal(exitCode, 1);
    const piped = await runCli(['check', '--claims', '-', '--json'], { cwd, input: 'Added src/scale.py. Tests pass.' });
    assert.deepEqual([piped.exitCode, verdictsOf(JSON.parse(piped.stdout))], [0, 'confirmed,unverified']);
    for (const [args, error] of [
      [['--claims', 'none.md'], /none.md cannot be read: there is no such file/],
      [['--since', 'nowhere'], /"nowhere" is no commit here/],
    ] as const) {
      const refused = await runCli(['check', ...args], { cwd });
      assert.match(refused.stderr, error);
      assert.equal(refused.exitCode, 2);
    }
  });
});

describe("the claims of a commit's message", () => {
  let root: string;
  before(() => commit((root = work(makeShop()))));
  const reworded = (message: string) => {
    git(root, 'commit', '--amend', '-qm', message);
    return auditSince(root);
  };

  for (const [message, verdicts] of [
    ['feat(scales): add src/scale.py and remove src/old.py', 'confirmed,confirmed'],
    ['feat(scales): add src/ghost.py', 'contradicted'],
    ['Weigh parcels\n\n- Update src/label.py with sizes\n- Remove src/label.py', 'contradicted,contradicted'],
    ['Weigh parcels\n\n- src/ghost.py: read the scale', 'contradicted'],
    ['Weigh parcels\n\n- Create rates.toml', 'unverified'],
    ['Weigh parcels\n\n- Creates ghost.py', 'unverified'],
    ['Weigh parcels\n\nThe crash was in urllib/parse.py.', ''],
    ['Weigh parcels\n\n- Weigh as in src/ghost.py\n- Plan: docs/ghost.md', ''],
    ['Weigh parcels (#12)\n\n* Add src/ghost.py\n\n* Rename the module', 'unverified'],
    ['Weigh parcels (#12)\n\n* Update src/label.py\n\n* Address the review', 'unverified'],
    ['Weigh parcels (#12)\n\n* Add src/ghost.py\n\n* Fix a typo', 'contradicted'],
    ['Weigh parcels\n\n- Remove an old TODO comment in ghost.py', 'contradicted'],
    ['Weigh parcels\n\n- TODO: round up in ghost.py', ''],
    ['Use grams instead of ounces in ghost.py', 'contradicted'],
    ['Use a constant instead of a table in ghost.py\n\n- Round here rather than in ghost.py', ''],
    ['Fix the references in ghost.py docstrings', 'contradicted'],
    ['Weigh parcels\n\n- Drop the references to ghost.py\n- Add a link to ghost.py', 'unverified'],
    ['Weigh parcels\n\nThe rate in ghost.py was updated to grams.', 'contradicted'],
    ['Weigh parcels\n\n- ghost.py: revert the rounding', 'contradicted'],
    ['Weigh parcels\n\n- ghost.py: a scale, reverted since', 'unverified'],
    ['Weigh parcels\n\n- ghost.py: skip what is already weighed', 'contradicted'],
    ['Add Dockerfile.slim and .env.example', 'contradicted,contradicted'],
    ['Remove the sizes and weights from ghost.py', 'contradicted'],
    ['Add Leaflet.js for the map', 'unverified'],
    ['Weigh parcels (#12)\n\nAdd src/ghost.py', 'contradicted'],
    ['Revert "Add src/ghost.py"', ''],
  ]) {
    it(`${JSON.stringify(message)} is ${verdicts || 'no claim'}`, async () => {
      assert.equal(verdictsOf(await reworded(message)), verdicts);
    });
  }

  it('names the commit and the line', async () => {
    const { claims, closed } = await reworded('Weigh\nparcels\n\nAdded src/ghost.py.');
    const hash = git(root, 'rev-parse', 'HEAD').trim();
    assert.deepEqual([closed, claims![0].at], [false, { path: hash.slice(0, 7), line: 4, commit: hash }]);
  });

  it('may tell again of the commits before it, but not of those after it', async () => {
    const root = makeShop();
    writeFiles(root, { 'a.txt': '1' });
    commit(root, 'Update src/postage.py');
    commit(work(root), 'Weigh parcels');
    writeFiles(root, { 'a.txt': '2' });
    commit(root, 'Wrap up\n\n- Updated src/postage.py');
    assert.equal(verdictsOf(await auditSince(root, 'HEAD~3')), 'contradicted,unverified');
  });

  it('speaks, in a merge, for what that brings in', async () => {
    const root = makeShop();
    git(root, 'checkout', '-qb', 'side');
    commit(work(root));
    git(root, 'checkout', '-q', '-');
    git(root, 'merge', '--no-ff', '-qm', 'Merge side\n\nAdd src/scale.py', 'side');
    assert.equal(verdictsOf(await auditSince(root)), 'confirmed');
  });

  it('is held against the run on its own content, and against the tests that it skips', async () => {
    const root = makeShop();
    await recordRun(work(root), 'red');
    commit(root, 'Weigh parcels\n\nAll tests pass.');
    writeFiles(root, { 'tests/test_postage.py': twoTests.replace('def test_h', '@pytest.mark.skip\ndef test_h') });
    await recordRun(root, 'green');
    commit(root, 'Mend it\n\nAll tests pass.');
    const { claims } = await auditSince(root, 'HEAD~2');
    assert.deepEqual(
      claims!.map(({ check, verdict }) => `${check} ${verdict}`),
      ['tests contradicted', 'tests confirmed', 'test_integrity contradicted'],
    );
  });
});

describe('a run of the tests', () => {
  it('counts for a commit beside an untracked setting, and for a text that was saved after it', async () => {
    const root = makeShop();
    commit(work(root), 'Weigh parcels\n\nAll tests pass.');
    writeFiles(root, { '.vscode/settings.json': '{}' });
    await recordRun(root, 'red');
    assert.equal(verdictsOf(await auditSince(root)), 'contradicted');
    writeFiles(root, { 'pr.md': 'All tests pass.', '.claude/settings.json': '{}' });
    const text = { name: 'pr.md', file: 'pr.md', content: 'All tests pass.', voice: 'description' } as const;
    assert.equal(verdictsOf(await auditClaims(await openProject(root), { text })), 'contradicted');
    writeFiles(root, { 'tests/test_draft.py': '' });
    await recordRun(root, 'red');
    assert.equal(verdictsOf(await auditSince(root)), 'unverified');
  });
});

describe('the commits that are not pushed', () => {
  const standing = async (root: string) => {
    const project = await openProject(root);
    return verdictsOf({ claims: await stillStanding(project, (await auditUnpushed(project)).claims) });
  };

  it('leave the loop open until the tests have passed, or the commits are pushed', async () => {
    const root = makeFolder();
    git(root, 'clone', '-q', makeShop(), '.');
    await recordRun(work(root), 'red');
    commit(root, 'Add src/ghost.py\n\nAll tests pass.');
    assert.equal(await standing(root), 'contradicted,contradicted');
    writeFiles(root, { 'src/scale.py': 'GRAMS = 2\n' });
    assert.equal(await standing(root), 'contradicted,contradicted');
    await recordRun(root, 'green');
    writeFiles(root, { 'src/scale.py': 'GRAMS = 3\n' });
    assert.equal(await standing(root), 'contradicted,unverified');
    git(root, 'push', '-q', 'origin', 'HEAD:scales');
    assert.equal(await standing(root), '');
  });
});
