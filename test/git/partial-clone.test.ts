import assert from 'node:assert/strict';
import fs from 'node:fs';
import { History } from '../../src/fix/locate/history.js';
import { listFiles } from '../../src/workspace/files.js';
import { scanContent } from '../../src/workspace/fingerprint.js';
import { feeProject, fix, rightReply } from '../fix/fixture.js';
import { check, earlierPath, entry, entryPath, makeProject, task, twoTests } from '../session/fixture.js';
import { commit, git, hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';

function cloneOf(origin: string, ...options: string[]) {
  const root = makeFolder();
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  git(root, 'clone', '-q', ...options, `file://${origin}`, '.');
  return root;
}

/** Does the work, and fails if a byte of the clone changed, as a fetched pack would change it. */
async function withoutFetching<T>(root: string, work: () => Promise<T>) {
  const before = hashTree(root);
  const result = await work();
  assert.equal(hashTree(root), before);
  return result;
}

describe('a partial clone', () => {
  let shop: string;
  let journal: string;

  before(() => {
    shop = makeRepository({ ...feeProject, 'far/.gitignore': '*.log\n', 'far/inner/a.txt': 'a' });
    for (const note of ['One', 'Two']) {
      fs.appendFileSync(`${shop}/fee.js`, `// ${note}\n`);
      commit(shop);
    }
    journal = makeProject();
    const work = '- Changed `src/postage.py`\n- Task parcel-weight is done';
    writeFiles(journal, {
      [entryPath]: entry({ work, verification: 'Tests pass' }),
      'tests/test_postage.py': `${twoTests}\n\ndef test_more():\n    assert postage(2) == 2\n`,
    });
    commit(journal);
    writeFiles(journal, {
      'journal/2026-03-03/session-beef.md': entry({ verification: 'Tests pass' }),
      [earlierPath]: entry({ goal: 'The very first day.' }),
      'tasks/parcel-weight.md': task('active'),
    });
    commit(journal);
  });

  it('is fixed without a fetch', async () => {
    const root = cloneOf(shop, '--filter=blob:none');
    const result = await withoutFetching(root, () => fix({ root, chat: rightReply }));
    assert.equal(result.outcome, 'fixed');
  });

  for (const filter of ['--filter=blob:none', '--filter=tree:0']) {
    it(`knows no old version that ${filter} left out, and still knows the last`, async () => {
      const root = cloneOf(shop, filter);
      const history = new History(root);
      await withoutFetching(root, async () => {
        await history.filesChangedSince('HEAD~2');
        assert.equal(await history.textAt('HEAD~2', 'fee.js'), undefined);
        assert.match((await history.textAt('HEAD', 'fee.js'))!, /Two/);
      });
    });

    it(`lists a sparse checkout made with ${filter}`, async () => {
      const root = cloneOf(shop, filter, '--sparse');
      await withoutFetching(root, async () => {
        assert.deepEqual(await listFiles(root), Object.keys(feeProject).sort());
        assert.ok(await (await scanContent(root, {})).fingerprint());
      });
      writeFiles(root, { 'far/new.txt': '' });
      await withoutFetching(root, () => assert.rejects(listFiles(root), /partial clone lacks an object/));
    });

    it(`accuses no entry of what ${filter} left out`, async () => {
      const root = cloneOf(journal, filter);
      for (const sessionId of [undefined, '7c1e']) {
        const { checks } = await withoutFetching(root, () => check(root, { sessionId }));
        assert.deepEqual(
          checks.filter(({ status }) => status === 'fail'),
          [],
        );
      }
    });
  }
});
