// These give the same text as Go's internal/core/units, and a test holds them to it.

export const PICOSECONDS = 1e12;

/** Keeps so many significant digits. A tie goes to the even digit, where toPrecision alone would round it up. */
export function round(value: number, digits: number): number {
  const [exact = "", exponent] = value.toExponential(20).split("e");
  const end = exact.indexOf(".") + digits;
  const isEvenTie = /^50*$/.test(exact.slice(end)) && /[02468]$/.test(exact.slice(0, end));
  return Number(isEvenTie ? `${exact.slice(0, end)}e${exponent}` : value.toPrecision(digits));
}

export function scaled(value: number, units: string[], digits: number): string {
  let step = 0;
  while (step < units.length - 1 && Math.abs(round(value, digits)) >= 1000) {
    value /= 1000;
    step++;
  }
  return `${round(value, digits)} ${units[step]}`;
}

export const secondsWith = (s: number, digits: number): string => (s === 0 ? "0 s" : scaled(s * PICOSECONDS, ["ps", "ns", "us", "ms", "s"], digits));

export const seconds = (s: number): string => secondsWith(s, 4);

/** Formats picoseconds, with enough digits to show a difference of `resolution`. */
export function time(ps: number, resolution = Infinity): string {
  const digits = Math.floor(Math.log10(Math.abs(ps))) - Math.floor(Math.log10(resolution)) + 1;
  return secondsWith(ps / PICOSECONDS, Math.min(Math.max(digits || 4, 4), 15));
}

/** Formats a stretch of time so that its ends differ. */
export function interval(from: number, to: number): string {
  return `${time(from, (to - from) / 100)} to ${time(to, (to - from) / 100)}`;
}

export const bytes = (n: number): string => scaled(n, ["B", "kB", "MB", "GB", "TB", "PB", "EB"], 4);
export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "under 1%";
  const value = 100 * share;
  return `${value % 2 === 0.5 ? Math.floor(value) : Math.round(value)}%`;
}
