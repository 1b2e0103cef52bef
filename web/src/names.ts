/** Shortens a name until it fits. It keeps the characters that tell it from the others, then its end, then its start. */
export function shorten(name: string, others: string[], fits: (text: string) => boolean): string {
  if (fits(name)) return name;
  const characters = Array.from(name);
  const differences = others.map((other) => Array.from(other)).map((other) => characters.findIndex((c, i) => c !== other[i])).filter((i) => i >= 0);
  const distances = characters.map((_, i) => Math.min(i + 3.5, characters.length - i + 2, ...differences.map((at) => (i > at ? 4 * (i - at) : at - i))));
  const nearestFirst = characters.map((_, i) => i).toSorted((a, b) => distances[a]! - distances[b]!);
  const keep = (most: number): string => {
    const kept = new Set(nearestFirst.slice(0, most));
    return characters.map((c, i) => (kept.has(i) ? c : i === 0 || kept.has(i - 1) ? "…" : "")).join("");
  };
  let most = Math.min(characters.length, 80);
  while (most > 1 && !fits(keep(most))) most--;
  return keep(most);
}
