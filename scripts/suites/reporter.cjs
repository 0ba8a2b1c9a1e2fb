const fs = require('node:fs');
const { reporters } = require('mocha').Mocha;

/** Mocha's usual report, and its counts and failures as JSON in the file that SUITE_COUNTS names. */
module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const file = process.env.SUITE_COUNTS;
    const failures = [];
    runner.on('fail', (test, error) => failures.push({ title: test.fullTitle(), message: String(error.message) }));
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = runner.stats;
      if (file) fs.writeFileSync(file, JSON.stringify({ passed, failed, skipped, failures }));
    });
  }
};
