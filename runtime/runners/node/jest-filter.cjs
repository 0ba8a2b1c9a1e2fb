const { isSelected } = require('./report.cjs');

// jest 30 wants paths and earlier versions want objects. Each passes over the other kind.
module.exports = async (files) => ({ filtered: files.filter(isSelected).flatMap((test) => [test, { test }]) });
