const { readFileSync } = require('node:fs');
const path = require('node:path');
const { replaceArguments, restoreArguments } = require('./arguments.cjs');
const { request, startReport, namePattern } = require('./report.cjs');

const coverageFolder = request && path.join(request.folder, 'jest-coverage');

/** jest loads this module as a reporter. */
module.exports = class Reporter {
  static attach() {
    const switches = [
      'watch',
      'watchAll',
      'watchman',
      'testLocationInResults',
      'u',
      'updateSnapshot',
      'o',
      'onlyChanged',
      'b',
      'bail',
    ];
    const valued = [];
    const added = ['--watch=false', '--watchAll=false', '--watchman=false', '--testLocationInResults', '--bail=0'];
    if (!process.argv.some((word) => word.startsWith('--reporters'))) added.push('--reporters=default');
    if (process.env.CLOSED_LOOP_UPDATE === 'snapshots') {
      switches.push('ci');
      added.push('--updateSnapshot=true', '--ci=false');
    }
    if (request.only || request.coverage) {
      switches.push('coverage', 'collectCoverage', 'no-coverage');
      added.push(`--coverage=${request.coverage}`, `--collectCoverage=${request.coverage}`);
    }
    if (request.coverage) {
      // V8 counts without rewriting the code under test.
      valued.push('coverageProvider', 'coverageReporters', 'coverageDirectory', 'coverageThreshold');
      added.push('--coverageProvider=v8', '--coverageReporters=json', `--coverageDirectory=${coverageFolder}`);
      added.push('--coverageThreshold={}');
    }
    if (request.only) {
      valued.push('filter');
      added.push(`--filter=${path.join(__dirname, 'jest-filter.cjs')}`);
    }
    if (namePattern()) {
      valued.push('t', 'testNamePattern');
      added.push(`--testNamePattern=${namePattern()}`);
    }
    added.push(`--reporters=${__filename}`);
    if (process.env.CLOSED_LOOP_TURNS) {
      switches.push('i', 'runInBand');
      valued.push('w', 'maxWorkers');
      added.push('--runInBand', `--reporters=${path.join(__dirname, 'warm', 'jest.cjs')}`);
    }
    const flags = (names) => new RegExp(`^--?(${names.join('|') || '\\0'})$`);
    replaceArguments({ switches: flags(switches), valued: flags(valued), added });
  }

  constructor() {
    restoreArguments();
    this.write = startReport('jest');
  }

  onTestResult(_test, { testFilePath: file, testResults, testExecError, failureMessage }) {
    for (const test of testResults) {
      this.write('test', {
        file,
        line: test.location?.line,
        titles: [...test.ancestorTitles, test.title],
        status: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
        failure: test.failureMessages.join('\n\n'),
        durationMs: test.duration,
      });
    }
    if (testExecError && !testResults.some((test) => test.status === 'failed')) {
      const message = (failureMessage ?? testExecError.message).replace(/^.*Test suite failed to run.*\n/, '');
      this.write('load-error', { file, message: message.replace(/^ {4}/gm, '') });
    }
  }

  onRunComplete() {
    if (!request.coverage) return void this.write('end');
    // The reporter that writes the coverage may come after this one.
    process.once('exit', () => this.write('end', { executed: executedLines() }));
  }
};

function executedLines() {
  let files;
  try {
    files = Object.entries(JSON.parse(readFileSync(path.join(coverageFolder, 'coverage-final.json'), 'utf8')));
  } catch {
    return undefined;
  }
  const linesOf = ({ s, statementMap }) =>
    Object.keys(s).flatMap((key) => (s[key] > 0 ? [statementMap[key].start.line] : []));
  return Object.fromEntries(
    files.map(([file, counts]) => [file, linesOf(counts)]).filter(([, lines]) => lines.length > 0),
  );
}
