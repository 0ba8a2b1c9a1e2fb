const { formatMinutes } = require('./clock');
const { paidMinutes } = require('./shift');

/** The paid time of all shifts, as text. */
function weeklyTotal(shifts) {
  return formatMinutes(shifts.reduce((sum, shift) => sum + paidMinutes(shift), 0));
}

module.exports = { weeklyTotal };
