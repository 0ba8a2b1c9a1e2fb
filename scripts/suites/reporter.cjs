const fs = require('node:fs');
const { reporters } = require('mocha').Mocha;

/** Mocha's usual report, and its counts and failures as JSON in the file that SUITE_COUNTS names. */
module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const file = process.env.SUITE_COUNTS;
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = runner.stats;
      const failures = this.failures.map((test) => ({ title: test.fullTitle(), message: String(test.err.message) }));
      if (file) fs.writeFileSync(file, JSON.stringify({ passed, failed, skipped, failures }));
    });
  }
};
