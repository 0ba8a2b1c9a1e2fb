/* global closedLoopSettings */
// Is appended to a probed test file, in any dialect of JavaScript, so it holds only functions, which are hoisted.

function closedLoopTick(probe) {
  const { prefix, most } = closedLoopSettings();
  const count = (closedLoopTick[probe] = (closedLoopTick[probe] || 0) + 1);
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const files = process.getBuiltinModule ? process.getBuiltinModule('fs') : require('fs');
  if (count <= most) files.appendFileSync(prefix + probe, '.');
  return true;
}

// eslint-disable-next-line @typescript-eslint/no-unused-vars
function closedLoopInspect(probe, value) {
  // Only so much of a large value is searched, so that the test stays quick. No test expects the stranger.
  const { deepest, widest, stranger } = { deepest: 3, widest: 20, stranger: 918273645 };
  const holdsWildcard = (part, depth) => {
    if (Object(part) !== part) return false;
    if (typeof part.asymmetricMatch === 'function') return part.asymmetricMatch(stranger) && part.asymmetricMatch('');
    const isPlain = Array.isArray(part) || Object.prototype.toString.call(part) === '[object Object]';
    const inner =
      isPlain && depth < deepest ? Object.values(Object.getOwnPropertyDescriptors(part)).slice(0, widest) : [];
    return inner.some((one) => holdsWildcard(one.value, depth + 1));
  };
  if (holdsWildcard(value, 0)) closedLoopTick(probe);
  return value;
}
