/** The minutes since midnight of a time such as "08:30". */
function toMinutes(time) {
  const [hours, minutes] = time.split(':').map(Number);
  return hours * 60 + minutes / 60;
}

/** A number of minutes as text, such as "7h 30m". */
function formatMinutes(total) {
  return `${Math.floor(total / 60)}h ${total % 60}m`;
}

module.exports = { toMinutes, formatMinutes };
