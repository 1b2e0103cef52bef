import { type Key, least, most } from "./sweep";

export interface Axis {
  label: string;
  /** Returns where a value lies, from 0 to 1. */
  place: (value: number) => number;
  ticks: { at: number; text: string }[];
}

const MARGIN = 0.05;
const MOST_TICKS = 24;

function scaleBetween(low: number, high: number, isLog: boolean): Axis["place"] {
  const transform = isLog ? Math.log : (value: number): number => value;
  return (value) => (low === high && !Number.isNaN(value) ? 0.5 : MARGIN + ((1 - 2 * MARGIN) * (transform(value) - transform(low))) / (transform(high) - transform(low)));
}

const labelled = (label: string, isLog: boolean): string => (isLog ? `${label} (log scale)` : label);

/** Gives each of a key's values an equal slot. Like keyAxis, it places indices of values. */
export function slotAxis(key: Key): Axis {
  const places: number[] = [];
  key.order.forEach((choice, rank) => (places[choice] = (rank + 0.5) / key.order.length));
  return withValues(key, key.name, (choice) => places[choice]!);
}

/** A numeric key gets the scale, linear or logarithmic, that leaves the smaller gap between its values. */
export function keyAxis(key: Key, preferLog = false): Axis {
  const { numbers } = key;
  if (!numbers) return slotAxis(key);
  const sorted = key.order.map((choice) => numbers[choice]!);
  const [linear, log] = [scaleBetween(sorted[0]!, sorted.at(-1)!, false), scaleBetween(sorted[0]!, sorted.at(-1)!, true)];
  const gap = (place: Axis["place"]): number => most(sorted.slice(1).map((value, i) => place(value) - place(sorted[i]!)));
  const isLog = sorted[0]! > 0 && (preferLog || gap(log) < gap(linear) - 1e-9);
  // If there are very many values, those nearest to round numbers get ticks.
  const nearest = (round: number): number => key.order.reduce((a, b) => (Math.abs(numbers[a]! - round) <= Math.abs(numbers[b]! - round) ? a : b));
  const ticks = sorted.length > MOST_TICKS ? [...new Set(roundTicks(sorted[0]!, sorted.at(-1)!, isLog).map(nearest))] : key.order;
  return withValues(key, labelled(key.name, isLog), (choice) => (isLog ? log : linear)(numbers[choice]!), ticks);
}

function withValues(key: Key, label: string, place: Axis["place"], ticks = key.order): Axis {
  return { label, place, ticks: ticks.map((choice) => ({ at: place(choice), text: key.values[choice]! })) };
}

export const spansDecades = (values: number[]): boolean => least(values) > 0 && most(values) > 30 * least(values);

/** A linear axis reaches zero unless that would flatten the values. */
export function valueAxis(label: string, values: number[], format: (value: number) => string, preferLog = spansDecades(values)): Axis {
  let [low, high] = [least(values), most(values)];
  const isLog = preferLog && low > 0;
  if (!isLog && low > 0 && low < high / 2) low = 0;
  // Differences too small for the labels to show are drawn small.
  const narrowest = Math.abs(high) / 100;
  if (high > low && high - low < narrowest) [low, high] = [low - narrowest / 2, high + narrowest / 2];
  const place = scaleBetween(low, high, isLog);
  const ticks = low === high ? [low] : roundTicks(low, high, isLog);
  return { label: labelled(label, isLog), place, ticks: ticks.map((value) => ({ at: place(value), text: format(value) })).filter(({ at }) => at >= 0 && at <= 1) };
}

const roundTicks = (low: number, high: number, isLog: boolean): number[] => (isLog && high > 8 * low ? logTicks(low, high) : evenTicks(low, high));

function evenTicks(low: number, high: number): number[] {
  const decade = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= (high - low) / 6)!;
  return Array.from({ length: 9 }, (_, i) => (Math.floor(low / step) + i) * step);
}

function logTicks(low: number, high: number): number[] {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const factors = high > 500 * low ? [1] : [1, 2, 5];
  return Array.from({ length: last - first + 1 }, (_, i) => factors.map((factor) => factor * 10 ** (first + i))).flat();
}
