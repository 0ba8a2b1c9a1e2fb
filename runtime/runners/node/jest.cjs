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

  /** By file, until jest gives its whole result: the tests that have ended, and the one that is running. */
  open = new Map();

  constructor() {
    restoreArguments();
    this.write = startReport('jest');
    // jest lets the code under test end the process. The stack here is that of the call.
    process.once('exit', (code) => {
      const failure = new Error(`process.exit(${code}) ended the run`).stack;
      for (const file of this.open.keys()) this.writeInterrupted(file, failure);
    });
  }

  onTestFileStart({ path: file }) {
    this.open.set(file, { ended: new Map() });
  }

  onTestCaseStart({ path: file }, test) {
    const progress = this.open.get(file);
    if (progress) progress.running = test;
  }

  /**
   * jest starts a file again when its worker dies, so a test may end several times.
   * A result passes through more reporters than a start does, so on a busy machine the next test's start gets here first.
   */
  onTestCaseResult({ path: file }, test) {
    const progress = this.open.get(file);
    progress?.ended.set(test.fullName, test);
    if (progress?.running?.fullName === test.fullName) progress.running = undefined;
  }

  writeInterrupted(file, failure) {
    const { ended, running } = this.open.get(file);
    for (const test of ended.values()) this.write('test', resultOf(file, test));
    if (running) this.write('test', { ...placeOf(file, running), status: 'failed', failure, isUnfinished: true });
  }

  onTestResult(_test, { testFilePath: file, testResults, testExecError, failureMessage }) {
    const hasLostWorker = testExecError && testResults.length === 0 && this.open.get(file)?.running;
    if (hasLostWorker) this.writeInterrupted(file, testExecError.message);
    this.open.delete(file);
    for (const test of testResults) this.write('test', resultOf(file, test));
    if (testExecError && !hasLostWorker && !testResults.some((test) => test.status === 'failed')) {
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

function placeOf(file, { location, ancestorTitles, title }) {
  return { file, line: location?.line, titles: [...ancestorTitles, title] };
}

function resultOf(file, test) {
  return {
    ...placeOf(file, test),
    status: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
    failure: test.failureMessages.join('\n\n'),
    durationMs: test.duration,
  };
}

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
