import { el, faint, styled, table, toolbar } from "../dom";
import { type Result, plain, share } from "./results";
import { type Key, SCREENED, type Sweep, least, mean, most } from "./sweep";
import type { View } from "./view";

export interface Influence {
  key: Key;
  /** How many sets of designs differ in this key alone. */
  sets: number;
  /** The mean swing, as a logarithm where swings are ratios; -1 without a set. */
  size: number;
  typical: string;
  largest: string;
}

const factor = (ratio: number): string => (ratio < 2 ? share(Number((ratio - 1).toFixed(6))) : `${plain(ratio, 3)}×`);
const isPositive = (sweep: Sweep, result: Result): boolean => sweep.designs.every((design) => (design.spread(result)?.low ?? 1) > 0);

/** Ranks keys by how far each alone swings a result. Like is compared only with like, so no key gets credit for another where points are missing. */
function rank(sweep: Sweep, result: Result): Influence[] {
  const designs = sweep.tried.filter((design) => design.spread(result));
  const byRatio = isPositive(sweep, result);
  const format = (swing: number): string => (byRatio ? factor(Math.exp(swing)) : result.format(swing));
  const influence = (key: Key, sets: number[][]): Influence => {
    const swings = sets.filter((set) => set.length > 1).map((set) => (byRatio ? Math.log(most(set) / least(set)) : most(set) - least(set)));
    if (swings.length === 0) return { key, sets: 0, size: -1, typical: "could not be compared", largest: "" };
    return { key, sets: swings.length, size: mean(swings), typical: format(mean(swings)), largest: format(most(swings)) };
  };
  const all = sweep.keys.map((key) => influence(key, sweep.setsAlong(key, designs).map((set) => set.map((design) => design.value(result)))));
  if (sweep.seed && sweep.seed.values.length > 1) all.push(influence(sweep.seed, designs.map((design) => design.samples(result))));
  return all.toSorted((a, b) => b.size - a.size);
}

const known = new Map<Result, Influence[]>();

export function influences(sweep: Sweep, result: Result): Influence[] {
  if (!known.has(result)) known.set(result, rank(sweep, result));
  return known.get(result)!;
}

export function influencePanel(view: View): HTMLElement {
  return view.panel("influence", "Which key matters most", () => {
    const { sweep, result } = view;
    const ranked = influences(sweep, result);
    const rows = ranked.map(({ key, sets, size, typical, largest }) => {
      const bar = styled(el("div", { className: "bar" }), { width: `${size > 0 ? (100 * size) / ranked[0]!.size : 0}%` });
      return [key.name, bar, typical, largest, sets.toLocaleString("en")];
    });
    const swing = isPositive(sweep, result) ? "the highest result divided by the lowest. The typical swing is the geometric mean" : "the highest result minus the lowest. The typical swing is the mean";
    return [
      toolbar(view.resultControl()), table(["key", "", "typical swing", "largest swing", "sets"], rows),
      faint(`In a set of designs that differ only in one key, the swing is ${swing} over all such sets. It depends on the values tried.`,
        sweep.search && " A search tries only some designs of each set, so it may understate a swing.", sweep.level && ` These points were ${sweep.stageName(SCREENED)}.`),
    ];
  });
}
