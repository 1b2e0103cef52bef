import { scaled, seconds } from "../format";

export interface Result {
  name: string;
  index: number;
  format: (value: number) => string;
}

export function plain(value: number, digits = 4): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return Number(value.toPrecision(digits)).toExponential();
  return size >= 1e4 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(digits)));
}

export const share = (part: number): string => `${plain(100 * part, 3)}%`;

const prefixed = (unit: string) => (value: number): string =>
  Math.abs(value) < 1 ? `${plain(value)} ${unit}` : scaled(value, ["", "k", "M", "G", "T", "P", "E"].map((prefix) => prefix + unit), 4);

/** The end of a result's name gives its unit. The first match counts. */
const FORMATS: [RegExp, Result["format"]][] = [
  [/flops_per_w$/, prefixed("flop/s/W")],
  [/flops_per_usd$/, prefixed("flop/s/$")],
  [/bytes_per_s$/, prefixed("B/s")],
  [/_per_[a-z]+$/, plain],
  [/_s$/, seconds],
  [/_j$/, prefixed("J")],
  [/_w$/, prefixed("W")],
  [/_usd$/, (value) => `$${scaled(value, ["", "k", "M", "bn"], 4).replace(" ", "")}`],
  [/(_share|utilisation|efficiency)$/, share],
];

export function resultNamed(name: string, index: number): Result {
  const format = FORMATS.find(([ending]) => ending.test(name))?.[1] ?? plain;
  return { name, index, format: (value) => (Number.isNaN(value) ? "" : format(value)) };
}
