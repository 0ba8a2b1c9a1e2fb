const original = [...process.argv];

module.exports = { replaceArguments, restoreArguments };

/** Tests that run in the runner's own process can read its command line. */
function restoreArguments() {
  process.argv.splice(0, Infinity, ...original);
}

/** Edits the runner's own command line. `switches` and `valued` match flags to drop, without and with a value. */
function replaceArguments({ switches, valued, added }) {
  const words = process.argv.splice(2);
  const rest = words.includes('--') ? words.splice(words.indexOf('--')) : [];
  const matches = (flags, word = '') => flags?.test(word.replace(/=.*/s, ''));
  const kept = words.filter((word, index) => {
    const before = words[index - 1] ?? '=';
    const isValue = matches(valued, before) || (matches(switches, before) && /^(true|false|\d+)$/.test(word));
    return !matches(switches, word) && !matches(valued, word) && !(isValue && !before.includes('='));
  });
  process.argv.push(...kept, ...added, ...rest);
}
