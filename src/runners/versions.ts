/** The least version that a requirement such as `>=4.2,<5` or `^18 || ^20` allows. Nothing, if it has no floor. */
export function leastOf(requirement: string): string | undefined {
  const floors = requirement
    .split('||')
    .map((range) =>
      /(?:^|[\s,(])(?:>=?|===?|=|~=?|\^)?\s*v?(\d+(?:\.\d+)*)/.exec(range.replace(/[<!]=?\s*[\w.*]+/g, '')),
    );
  if (!floors.every((floor) => floor !== null)) return undefined;
  return floors.map(([, version = '']) => version).reduce((least, one) => (isOlder(one, least) ? one : least));
}

/** By their numbers alone, so a release candidate counts as its release. */
export function isOlder(version: string, other: string): boolean {
  const numbersOf = (text: string): number[] => (/\d+(\.\d+)*/.exec(text)?.[0] ?? '').split('.').map(Number);
  const [own, others] = [numbersOf(version), numbersOf(other)];
  const differences = others.map((number, index) => (own[index] ?? 0) - number);
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}
