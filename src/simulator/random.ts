/** A seeded stream of numbers in [0, 1): a Weyl sequence through a 32-bit mixer. */
export function seededRandom(...seeds: number[]): () => number {
  let state = seeds.reduce((mixed, seed) => mix(mixed + seed + 1), 0);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    return mix(state) / 2 ** 32;
  };
}

function mix(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

export function pick<Item>(random: () => number, items: readonly Item[]): Item {
  return items[Math.floor(random() * items.length)] as Item;
}
