const inputs = 100;
/** Park and Miller's generator, so that a patch always gets the same label. */
const generator = { factor: 48_271, modulus: 2 ** 31 - 1 };

/** Arguments within the ranges, lengths and alphabets of those `seen`, as fix-rate/unseen_inputs.py makes them for Python. */
export function recombined(seen: unknown[][]): unknown[][] {
  let state = 1;
  const chance = (): number => (state = (state * generator.factor) % generator.modulus) / generator.modulus;
  const choose = <Item>(items: Item[]): Item => items[Math.floor(chance() * items.length)];

  const like = (values: unknown[]): unknown => {
    const model = choose(values);
    if (typeof model === 'number') {
      const numbers = values.filter((value) => typeof value === 'number');
      const between = model + chance() * (choose(numbers) - model);
      return Number(between.toFixed(numbers.every(Number.isInteger) ? 0 : 2));
    }
    if (typeof model === 'string') {
      const joint = model.includes(' ') ? ' ' : '';
      const parts = values.flatMap((value) => (typeof value === 'string' ? value.split(joint) : []));
      const usable = parts.filter((part) => part !== ' ');
      return Array.from(model.split(joint), () => choose(usable)).join(joint);
    }
    if (Array.isArray(model)) return model.map(() => like(values.filter(Array.isArray).flat()));
    if (!model || typeof model !== 'object') return model;
    const pairs = values.flatMap((value) => Object.entries(value ?? {}));
    return Object.fromEntries(Object.keys(model).map(() => choose(pairs)));
  };

  const columns = (seen[0] ?? []).map((_, index) => seen.map((args) => args[index]));
  return seen.length > 0 ? Array.from({ length: inputs }, () => columns.map(like)) : [];
}
