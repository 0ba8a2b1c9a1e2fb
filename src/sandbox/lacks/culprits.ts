/**
 * A small set of items for which `matters` holds, given that it holds for all of them. Each round finds the shortest
 * run from the front that matters, whose last item is then needed. Likely items should come first.
 */
export async function findCulprits<Item>(
  items: readonly Item[],
  matters: (some: readonly Item[]) => Promise<boolean>,
): Promise<Item[]> {
  const found: Item[] = [];
  let rest = items;
  while (rest.length > 0) {
    const mattersUpTo = (count: number): Promise<boolean> => matters([...found, ...rest.slice(0, count)]);
    let [tooFew, enough] = [0, 1];
    while (enough < rest.length && !(await mattersUpTo(enough))) [tooFew, enough] = [enough, 2 * enough];
    enough = Math.min(enough, rest.length);
    while (enough - tooFew > 1) {
      const middle = (tooFew + enough) >> 1;
      if (await mattersUpTo(middle)) enough = middle;
      else tooFew = middle;
    }
    found.push(...rest.slice(enough - 1, enough));
    rest = rest.slice(0, enough - 1);
    if (rest.length > 0 && (await matters(found))) break;
  }
  return found;
}
