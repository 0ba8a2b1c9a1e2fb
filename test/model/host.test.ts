import assert from 'node:assert/strict';
import { isLoopback, namedHost, resolveHost } from '../../src/model/host.js';

describe('the address of a server', () => {
  it('is the setting, else OLLAMA_HOST, else the default', () => {
    assert.equal(resolveHost('a', { OLLAMA_HOST: 'b' }), 'http://a:11434');
    assert.equal(resolveHost(' ', { OLLAMA_HOST: 'b' }), 'http://b:11434');
    assert.equal(resolveHost(undefined, {}), 'http://127.0.0.1:11434');
  });

  it('is named by the setting, or by an OLLAMA_HOST that says more than the default', () => {
    assert.equal(namedHost('127.0.0.1', {}), 'http://127.0.0.1:11434');
    assert.equal(namedHost('', { OLLAMA_HOST: 'box' }), 'http://box:11434');
    assert.equal(namedHost('', { OLLAMA_HOST: '0.0.0.0' }), undefined);
    assert.equal(namedHost(undefined, {}), undefined);
  });

  const forms = {
    '0.0.0.0': 'http://127.0.0.1:11434',
    'http://0.0.0.0:9/': 'http://127.0.0.1:9',
    '::': 'http://[::1]:11434',
    '::1': 'http://[::1]:11434',
    '[::1]:9': 'http://[::1]:9',
    '0': 'http://127.0.0.1:11434',
    'http://:9': 'http://127.0.0.1:9',
    'http://localhost:1234/v1/': 'http://localhost:1234',
    ':9': 'http://127.0.0.1:9',
    ' "box:80" ': 'http://box:80',
    'http://box': 'http://box:80',
    'https://box/ollama/': 'https://box:443/ollama',
  };
  for (const [given, expected] of Object.entries(forms)) {
    it(`reads ${given} as ${expected}`, () => {
      assert.equal(resolveHost(given), expected);
      assert.equal(resolveHost(expected), expected);
    });
  }

  for (const given of ['ftp://box', 'two words', 'box:99999', '11434', 'http://']) {
    it(`refuses ${given}`, () => assert.throws(() => resolveHost(given), { code: 'bad-host' }));
  }

  it('quotes no password of an address that it refuses', () => {
    assert.throws(() => resolveHost('https://me:pa#ss@box:8000'), /host "https:\/\/box:8000" is not.*percent-encoded/);
  });

  it('names OLLAMA_HOST when that is at fault', () => {
    assert.throws(() => resolveHost('', { OLLAMA_HOST: 'a b' }), /OLLAMA_HOST "a b"/);
  });

  it('tells this machine from others', () => {
    for (const host of ['localhost', '127.0.0.2:1', '::1', '0.0.0.0']) assert.ok(isLoopback(host), host);
    for (const host of ['192.168.1.2', '127.0.0.1.example.com', 'box']) assert.ok(!isLoopback(host), host);
  });
});
