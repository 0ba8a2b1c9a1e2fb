const path = require('node:path');
const { replaceArguments } = require('./arguments.cjs');
const { request, namePattern } = require('./report.cjs');

module.exports = { attach };

function attach() {
  // vitest runs code that it has rewritten, which only vitest-coverage.mjs can lead back to the source.
  const coverageFolder = path.join(request.folder, 'v8');
  if (/^(watch|dev)$/.test(process.argv[2] ?? '')) process.argv[2] = 'run';
  const switches = ['-w', '--watch', '--run', '--allowOnly', '--ui', '--open', '-u', '--update'];
  const valued = ['--bail'];
  const added = [
    '--run',
    '--allowOnly',
    '--bail=0',
    '--reporter=default',
    `--reporter=${path.join(__dirname, 'vitest-reporter.mjs')}`,
  ];
  if (process.env.CLOSED_LOOP_UPDATE === 'snapshots') added.push('--update=true');
  if (process.env.CLOSED_LOOP_TURNS) added.push(`--reporter=${require('./warm/vitest.cjs').prepare()}`);
  if (request.only || request.coverage) {
    switches.push('--coverage', '--no-coverage', '--coverage.enabled');
    added.push(`--coverage.enabled=${request.coverage}`);
  }
  if (request.coverage) {
    process.env.CLOSED_LOOP_COVERAGE = coverageFolder;
    valued.push('--coverage.provider');
    added.push(
      '--coverage.provider=custom',
      `--coverage.customProviderModule=${path.join(__dirname, 'vitest-coverage.mjs')}`,
    );
  }
  if (namePattern()) {
    valued.push('-t', '--testNamePattern');
    added.push(`--testNamePattern=${namePattern()}`);
  }
  // vitest runs what any of its filters matches, so a guess would add to those of the command.
  const isFilter = (word, index, words) => !/^(-|run$)/.test(word) && !/^-[^=]*$/.test(words[index - 1] ?? '');
  if (request.only && !(request.hasGuesses && process.argv.slice(2).some(isFilter)))
    added.push(...new Set(request.only.map((test) => path.relative('.', test.file).replaceAll('\\', '/') || '/')));
  replaceArguments({
    switches: new RegExp(`^(${switches.join('|')})$`),
    valued: new RegExp(`^(${valued.join('|')})$`),
    added,
  });
}
