import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { makeVenv } from '../support/python.js';
import { makeRepository } from '../support/repository.js';
import { pythonPackages } from '../support/toolchains.js';
import { block, fix } from './fixture.js';

/** A model that gives the reply of the first key that its prompt holds. */
const answering = (replies: Record<string, string>) => ({
  chat: ({ messages = [] }) =>
    Object.entries(replies).find(([key]) => messages.some(({ content }) => content.includes(key)))?.[1] ?? 'No idea.',
  request: { maxCalls: Object.keys(replies).length },
});
const python = (file: string, code: string) => `${file}:\n${block(code, 'python')}`;

function pythonProject(files: Record<string, string>, ...packages: string[]) {
  const root = makeRepository({ '.gitignore': '.venv/\n', ...files });
  const { sitePackages } = makeVenv(root);
  if (packages.length > 0) fs.writeFileSync(path.join(sitePackages, 'more.pth'), pythonPackages(...packages));
  return root;
}

describe('a suite that does not load', () => {
  const twoImports = {
    'conftest.py': 'import names\n',
    'names.py': 'from collections import Mapping\nimport sizes\n\nis_record = lambda one: isinstance(one, Mapping)\n',
    'sizes.py': 'from collections import Sized\n\nhas_size = lambda one: isinstance(one, Sized)\n',
    'test_a.py': 'import names, sizes\n\ndef test_a():\n    assert names.is_record({}) and sizes.has_size([])\n',
  };

  it("shows Django's start-up error, and goes on from the patch that gets past it", async () => {
    const root = pythonProject(
      {
        'manage.py': `import os, sys\n\ndef main():\n    os.environ["DJANGO_SETTINGS_MODULE"] = "conf"\n    from django.core.management import execute_from_command_line\n    execute_from_command_line(sys.argv)\n\nmain()\n`,
        'conf.py': 'SECRET_KEY = "x"\nROOT_URLCONF = "urls"\n',
        'urls.py': `from django.urls import path\nimport views\n\nurlpatterns = [path("", views.zone)]\n`,
        'views.py': `from django.http import HttpResponse\nfrom django.utils import timezone\nfrom django.utils.encoding import force_text as text\nimport datetime\n\ndef zone(request):\n    return HttpResponse(text(timezone.utc))\n`,
        'tests.py': `from django.test import SimpleTestCase\n\nclass T(SimpleTestCase):\n    def test_zone(self):\n        self.assertContains(self.client.get("/"), "UTC")\n`,
      },
      'django>=5,<6',
    );
    const replies = {
      "no attribute 'utc'": python(
        'views.py',
        'def zone(request):\n    return HttpResponse(text(datetime.timezone.utc))',
      ),
      "cannot import name 'force_text'": python('views.py', 'from django.utils.encoding import force_str as text'),
    };
    const result = await fix({ root, ...answering(replies) });
    assert.deepEqual([result.outcome, result.evidence, result.results], ['fixed', 'per-test', ['partial', 'passed']]);
    assert.deepEqual([result.diagnosis?.error.path, result.diagnosis?.error.line], ['views.py', 3]);
    assert.doesNotMatch(result.prompts[0], /This test|def main/);
    assert.deepEqual(result.proposals[0].proof.fixed, ['tests.py::T::test_zone']);
  });

  it('goes on where the error has moved to another file', async () => {
    const replies = {
      "name 'Mapping'": python('names.py', 'from collections.abc import Mapping'),
      "name 'Sized'": python('sizes.py', 'from collections.abc import Sized'),
    };
    const result = await fix({ root: pythonProject(twoImports), ...answering(replies) });
    assert.deepEqual([result.outcome, result.results], ['fixed', ['partial', 'passed']], result.message);
    assert.doesNotMatch(result.prompts[0], /This test/);
    assert.doesNotMatch(result.patched()['names.py'], /^import collections/m);
  });

  it("does not go on from an error of the patch's own making", async () => {
    const chat = ['from collections.abc import Maping as Mapping', 'from json import Mapping'];
    const result = await fix({ root: pythonProject(twoImports), chat: chat.map((code) => python('names.py', code)) });
    assert.deepEqual([result.outcome, result.results], ['not-fixed', ['still-red', 'still-red']]);
  });

  it('says so where the next error is a package to install', async () => {
    const root = pythonProject({ ...twoImports, 'sizes.py': 'import not_installed_here\n' });
    const result = await fix({ root, chat: [python('names.py', 'from collections.abc import Mapping')] });
    assert.deepEqual([result.outcome, result.errorCode, result.proposals], ['error', 'missing-dependency', []]);
  });

  it('goes on where a compiler has fewer errors', async () => {
    const root = makeRepository({
      'go.mod': 'module shop\n\ngo 1.20\n',
      'a.go': 'package shop\n\nfunc A() int {\n\treturn "1"\n}\n',
      'b.go': 'package shop\n\nfunc B() int {\n\treturn "2"\n}\n',
      'a_test.go':
        'package shop\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n\tif A()+B() != 3 {\n\t\tt.Fail()\n\t}\n}\n',
    });
    const replies = {
      'use "1"': block('func A() int {\n\treturn 1\n}', 'go'),
      'use "2"': block('func B() int {\n\treturn 2\n}', 'go'),
    };
    const result = await fix({ root, ...answering(replies) });
    assert.deepEqual([result.outcome, result.results], ['fixed', ['partial', 'passed']], result.message);
  });
});
