const fs = require('node:fs');
const { reporters } = require('mocha').Mocha;

/** Mocha's usual report, and its counts as JSON in the file that SUITE_COUNTS names. */
module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const file = process.env.SUITE_COUNTS;
    runner.once('end', () => {
      const { passes, failures, pending } = runner.stats;
      if (file) fs.writeFileSync(file, JSON.stringify({ passed: passes, failed: failures, skipped: pending }));
    });
  }
};
