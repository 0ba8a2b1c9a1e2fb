import assert from 'node:assert/strict';
import fc from 'fast-check';
import { maskOf, type Mask } from '../../src/workspace/mask.js';
import { holdsCredentials, loadMask } from '../../src/workspace/secrets.js';
import { makeRepository, writeFiles } from '../support/repository.js';

const keyLines = [
  'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7',
  'VJTUt9Us8cKjMzEfYyjiWA4R4/M2bS1GB4t7NXp98C3SC6dV',
];
const privateKey = ['-----BEGIN PRIVATE KEY-----', ...keyLines, '-----END PRIVATE KEY-----', ''].join('\n');

describe('the mask', () => {
  let mask: Mask;

  before(async () => {
    const root = makeRepository({
      '.gitignore': '.env*\n*.local.*\nlocal_settings.py\n*.pem\ninstance/\n.npmrc\nresults.json\n',
      '.closed-loop.json': JSON.stringify({ testEnv: { SIGNING_SALT: 'n4Cl-of-the-earth', MODE: 'integration' } }),
      'shop_core/models.py': '',
    });
    writeFiles(root, {
      '.env': [
        'API_KEY=sk_live_MADEUP7654321',
        'export DATABASE_URL="postgres://shop:w1nter%40Sun@db.corp.internal/shop" # the real one',
        `QUOTED_SECRET='pa"ss\\w0rd é&more'`,
        'SMTP_PASSWORD=swordfish',
        'POSTGRES_PASSWORD=postgres',
        'STAGE=development\nDEBUG=true\nPORT=8080\nTOKEN_TTL=360000\nAPP=shop_core\nREGION=eu-west-1',
        'BASE_URL=http://localhost:3000\nRELEASE=2.14.0-beta.1\nDJANGO_SETTINGS_MODULE=shop.settings.local',
      ].join('\r\n'),
      'config.local.json': '{"mail":{"apiKey":"Zm9vYmFy77aa","retries":3},"tenant":"acme-83712-prod"}',
      'app.local.yaml': 'db:\n  password: tr0ub4dor&3 # rotate\n  tokens:\n    - 9f8e7d6c5b4a39281706\n',
      'app.local.toml': '[queue]\nsecret = "toml-s3cret"\n',
      'app.local.ini': '[cache]\nhost = cache.corp.internal\n',
      'local_settings.py': 'SECRET_KEY: str = os.environ.get("DJANGO_KEY", "k9#2mv(x@q!7")\n',
      'instance/config.py': "STRIPE = {'webhook_secret': 'whsec_88aa99bb'}\n",
      '.npmrc': '//registry.example.test/:_authToken=0a1b2c3d-4e5f\n',
      '.env.wide': Buffer.from('WIDE_TOKEN=w1de-and-unmarked\n', 'utf16le'),
      'server.pem': privateKey,
      'results.json': '{"title":"order-20931-total"}',
    });
    const env = {
      ORG: 'ghp_MADEUP1234567',
      PATH: '/usr/local/bin:/usr/bin',
      LANG: 'en_US.UTF-8',
      GITHUB_SHA: '0c1f2e3d4b5a69788796a5b4c3d2e1f00c1f2e3d',
      GIT_AUTHOR_NAME: 'Maintainer',
      npm_config_proxy: 'http://me:pr0xyPass@proxy.test',
      TOOL_VERSION: '20.20.1',
    };
    mask = await loadMask(root, env, 'CI=1 ONE_OFF_TOKEN=typed4once pytest');
  });

  for (const [name, value] of [
    ['API_KEY', 'sk_live_MADEUP7654321'],
    ['WIDE_TOKEN', 'w1de-and-unmarked'],
    ['ORG', 'ghp_MADEUP1234567'],
    ['SIGNING_SALT', 'n4Cl-of-the-earth'],
    ['ONE_OFF_TOKEN', 'typed4once'],
    ['DATABASE_URL', 'postgres://shop:w1nter%40Sun@db.corp.internal/shop'],
    ['DATABASE_URL', 'w1nter@Sun'],
    ['DATABASE_URL', 'db.corp.internal'],
    ['npm_config_proxy', 'pr0xyPass'],
    ['SMTP_PASSWORD', 'swordfish'],
    ['apiKey', 'Zm9vYmFy77aa'],
    ['tenant', 'acme-83712-prod'],
    ['password', 'tr0ub4dor&3'],
    ['tokens', '9f8e7d6c5b4a39281706'],
    ['secret', 'toml-s3cret'],
    ['host', 'cache.corp.internal'],
    ['DJANGO_KEY', 'k9#2mv(x@q!7'],
    ['webhook_secret', 'whsec_88aa99bb'],
    ['_authToken', '0a1b2c3d-4e5f'],
    ['server.pem', keyLines[1]],
  ]) {
    it(`names ${name} in the place of ${value}`, () => assert.equal(mask(`got '${value}'`), `got '[masked ${name}]'`));
  }

  for (const [form, printed, masked] of [
    ['shortened by pytest', "'Token sk_liv...4321'", "'Token [masked API_KEY]...[masked API_KEY]'"],
    ['shortened by unittest', "'sk_l[12 chars]54321'", "'[masked API_KEY][12 chars][masked API_KEY]'"],
    ['shortened twice', "'[9 chars]UP765[8 chars]'", "'[9 chars][masked API_KEY][8 chars]'"],
    ['shortened by chai', "'sk_live_MA…'", "'[masked API_KEY]…'"],
    ['as JSON', String.raw`"pa\"ss\\w0rd \u00e9&more"`, '"[masked QUOTED_SECRET]"'],
    ['as bytes', String.raw`b'pa"ss\\w0rd \xc3\xa9&more'`, "b'[masked QUOTED_SECRET]'"],
    ['in a query', '?p=pa%22ss%5Cw0rd+%C3%A9%26more&q', '?p=[masked QUOTED_SECRET]&q'],
    ['in capitals', 'SK_LIVE_MADEUP7654321', '[masked API_KEY]'],
    ['in a Basic header', `Basic ${btoa('me:sk_live_MADEUP7654321')}`, 'Basic bWU6[masked API_KEY]'],
    ['split by a diff', '- sk_live_MADE\n- UP7654321', '- sk_live_MADE\n- [masked API_KEY]'],
    ['of an unknown URL', 'amqp://bot:h0pHop99@queue', 'amqp://bot:[masked password]@queue'],
  ] as const) {
    it(`masks a value ${form}`, () => assert.equal(mask(printed), masked));
  }

  it('leaves ordinary output as it is', () => {
    const output = [
      'shop_core/models.py:8080: in development, true, integration, postgres, eu-west-1, 360000',
      '/usr/local/bin:/usr/bin en_US.UTF-8 v20.20.1 2.14.0-beta.1 shop.settings.local http://localhost:3000/cart',
      'commit 0c1f2e3d4b5a69788796a5b4c3d2e1f00c1f2e3d by Maintainer, order-20931-total',
      'key.startswith("sk_live_") swordfishes fish/swordfish.py Connecting to postgres... 7654321',
      'http://user:pass@host `redis://:${password}@cache`',
    ].join('\n');
    assert.equal(mask(output), output);
  });

  it('hides any credential wherever it stands, and changes nothing the second time', () => {
    const values = fc.stringMatching(/^[!-~]{3,30}$/).map((rest) => `q7Z${rest}`);
    const hides = fc.property(values, fc.string(), fc.string(), (value, before, after) => {
      const own = maskOf([{ name: 'KEY', value, isCredential: true }]);
      const masked = own(before + value + after + JSON.stringify(value));
      assert.ok(!masked.includes('q7Z'), masked);
      assert.equal(own(masked), masked);
    });
    fc.assert(hides, { seed: 1, numRuns: 300 });
  });
});

describe('an ignored file', () => {
  const holding = {
    '.env': 'A=1\nDB_PORT=5432',
    'api/.env.test.local': 'STORE=../shop.sqlite',
    '.envrc': 'source_up secrets',
    'dist/config.json': '{"db":"mysql://db/real"}',
    'prod.env': 'PASSWORD="open"',
    'certs/client.p12': '\0\x01',
    deploy: privateKey,
    'config.local.json': '{"db":"postgres://app@db/real"}',
    'override.json': '{"cache":{"host":"cache1"}}',
    'database.yml': 'test:\n  password: postgres\n',
    'tool.toml': 'upstream = "10.0.0.7:9200"\n',
    '.npmrc': '//registry.example.test/:_authToken=abc123\n',
    'local_settings.py': 'DATABASES = {"default": {"HOST": "localhost"}}\n',
    'mine.js': "export const apiUrl = 'https://api.corp.test';\n",
    'notes.txt': 'mysql://root:r00tr00t@db\n',
  };
  const harmless = {
    '.env': '# Plain\nAMOUNT=3\nDEBUG=true\nSTAGE="development"\nEMPTY=\n',
    'test/fixtures/users.json': '[{"password":"hunter22","url":"https://a.example.test"}]',
    'dist/config.js': "exports.apiUrl = 'https://api.corp.test';\n",
    'roots.pem': '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n',
    'pkg/_version.py': "# see https://docs.example.test/scm\n__version__ = version = '1.2.dev3+g1a2b3c4'\n",
    'api.pb.go': '// Code generated. DO NOT EDIT.\n// https://docs.example.test\nconst url = "https://types.test/A"\n',
    'lexer.js': '/* https://docs.example.test */\nlet token = "name";\nfail("https://docs.example.test/errors");\n',
    'package-lock.json': '{"resolved":"https://registry.example.test/a.tgz"}',
    'Cargo.lock': 'source = "registry+https://index.example.test"\n',
    'shop.egg-info/PKG-INFO': 'Home-page: https://shop.example.test\n',
    'fast.so': '\x7fELF\0\0postgres://a:b1b2b3@c',
    'settings.local.json': '{"$schema":"https://schemas.example.test/a.json","tabs":2,"theme":"dark"}',
    '.npmrc': 'save-exact=true\n',
    'run.log': 'GET https://shop.example.test/cart 200\n',
  };
  const flagged = (files: Record<string, string>) =>
    Object.keys(files).filter((file) => holdsCredentials(file, Buffer.from(files[file]!)));

  it('needs a yes where it holds credentials or addresses', () =>
    assert.deepEqual(flagged(holding), Object.keys(holding)));
  it('needs none where it does not', () => assert.deepEqual(flagged(harmless), []));
});
