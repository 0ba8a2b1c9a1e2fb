const { toMinutes } = require('./clock');

/** The paid minutes of a shift: from its start to its end, less its break. */
function paidMinutes(shift) {
  return toMinutes(shift.end) - toMinutes(shift.start) - shift.breakMinutes;
}

module.exports = { paidMinutes };
