export const PICOSECONDS = 1e12;

export function scaled(value: number, units: string[], digits: number): string {
  let step = 0;
  while (step < units.length - 1 && Math.abs(Number(value.toPrecision(digits))) >= 1000) {
    value /= 1000;
    step++;
  }
  return `${Number(value.toPrecision(digits))} ${units[step]}`;
}

/** Formats picoseconds, with enough digits to show a difference of `resolution`. */
export function time(ps: number, resolution = Infinity): string {
  const digits = Math.min(Math.max(Math.floor(Math.log10(Math.abs(ps))) - Math.floor(Math.log10(resolution)) + 1, 4), 16);
  return ps === 0 ? "0" : scaled(ps, ["ps", "ns", "µs", "ms", "s"], digits || 4);
}

export const seconds = (s: number): string => (s === 0 ? "0 s" : time(s * PICOSECONDS));
export const bytes = (n: number): string => scaled(n, ["B", "kB", "MB", "GB", "TB", "PB"], 4);
export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share: number): string => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** Joins words so that a POSIX shell reads them back. */
export function shellWords(words: string[]): string {
  return words.map((word) => (/^[\w./:,=+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
