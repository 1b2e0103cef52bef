import { el, faint, toolbar } from "../dom";
import { percent } from "../format";
import { keyAxis, valueAxis } from "./axis";
import { type Mark, chart, referenceLine } from "./chart";
import { Lines, drawn, noResultNotice, yValues } from "./lines";
import { plain, share } from "./results";
import { type Design, type Key, type Sweep, least, most } from "./sweep";
import { type View, describeResult } from "./view";
import { isSameAmount } from "./work";

const SIZE = /(^|[._])(n|num)?(hosts|ranks|nodes|cores|processors|processes|procs|threads|gpus|accelerators)$/;
const STRONG = { name: "strong: fixed total work", rule: "Speed-up is T₀ / T, and efficiency is the speed-up divided by n / n₀" };
const WEAK = { name: "weak: work grows with the size", rule: "Efficiency is T₀ / T, and speed-up is the efficiency times n / n₀" };
const BY_RATE = { name: "by rate: work changes otherwise", rule: "Speed-up is the rate of work divided by that at n₀, and efficiency is the speed-up divided by n / n₀" };
const EVIDENCE = new Map([
  [STRONG, "The total work is the same at every size, so this is strong scaling."],
  [WEAK, "The work grows in proportion to the size, so this is weak scaling."],
  [BY_RATE, "The work is neither fixed nor in proportion to the size, so rates are compared."],
]);

/** Returns the kind of scaling that the designs' work shows, if that is known. */
function kindOf(sweep: Sweep, along: Key): typeof STRONG | undefined {
  const sets = sweep.setsAlong(along, sweep.tried.filter((design) => design.work > 0)).filter((set) => set.length > 1);
  const isSteady = (amount: (design: Design) => number): boolean => sets.every((set) => set.every((design) => isSameAmount(amount(design), amount(set[0]!))));
  if (sets.length === 0) return undefined;
  return isSteady((design) => design.work) ? STRONG : isSteady((design) => design.work / along.numbers![design.choice[along.index]!]!) ? WEAK : BY_RATE;
}

const range = (efficiencies: number[]): string => (efficiencies.length > 1 ? ` Efficiency is ${percent(least(efficiencies))} to ${percent(most(efficiencies))}.` : "");

export function scaling(view: View, keys: Key[]): HTMLElement | undefined {
  const sizes = keys.filter((key) => SIZE.test(key.name) && key.numbers?.every((n) => n > 0));
  const time = view.sweep.result("time_s");
  if (!sizes[0] || !time || view.sweep.isTraffic) return undefined;
  const lines = new Lines(view, sizes[0], keys);
  const found = new Map(sizes.map((key) => [key, kindOf(view.sweep, key)]));
  const chosenKinds = new Map<Key, typeof STRONG>();
  return view.panel("scaling", "Scaling", () => {
    const { along } = lines;
    const shown = found.get(along);
    const kind = chosenKinds.get(along) ?? shown ?? STRONG;
    const speedUps: Mark[][] = [];
    const efficiencies: Mark[][] = [];
    const ideals = new Map<number, Mark[]>();
    for (const line of lines.designs()) {
      const base = line.find((design) => design.value(time) > 0);
      const rows = !base ? [] : line.map((design) => {
        const [x, first] = [design.choice[along.index]!, base.choice[along.index]!];
        const growth = along.numbers![x]! / along.numbers![first]!;
        const speedUp = (base.value(time) / (design.value(time) || NaN)) * (kind === WEAK ? growth : kind === BY_RATE ? design.work / base.work : 1);
        const figures = (): string[] => [`speed-up ${plain(speedUp, 3)}, efficiency ${share(speedUp / growth)}`, describeResult(design, time), `against ${view.sweep.settings(base, [along])}`];
        return { growth, speedUp: view.mark(design, x, speedUp, figures), efficiency: view.mark(design, x, speedUp / growth, figures) };
      });
      speedUps.push(rows.map((row) => row.speedUp));
      efficiencies.push(rows.map((row) => row.efficiency));
      if (base) {
        const first = along.numbers![base.choice[along.index]!]!;
        ideals.set(first, along.order.map((x) => ({ x, y: along.numbers![x]! / first })).filter(({ y }) => y >= 1));
      }
    }
    const x = keyAxis(along, true);
    const ideal = [...ideals.values()];
    return [
      toolbar(view.control("scaling", [STRONG, WEAK, ...(shown === BY_RATE ? [BY_RATE] : [])], kind, (chosen) => chosenKinds.set(along, chosen)), lines.alongControl("over", sizes), lines.byControl()), lines.holdControls(),
      ...(drawn(speedUps).length === 0 ? [noResultNotice(time)] : [
        el("p", {}, !shown ? "The results do not say whether the work grew with the size: choose strong or weak to match the workload."
          : `${EVIDENCE.get(shown)}${kind === shown ? "" : " The plots follow your choice instead."}`, range(yValues(efficiencies))),
        el("div", { className: "halves" },
          chart(x, valueAxis("speed-up", yValues([...speedUps, ...ideal]), plain, true), [...ideal.map(referenceLine), ...lines.series(speedUps)]),
          chart(x, valueAxis("efficiency", [0, 1, ...yValues(efficiencies)], share), [referenceLine(along.order.map((at) => ({ x: at, y: 1 }))), ...lines.series(efficiencies)])),
        lines.legend(speedUps),
        faint(`${kind.rule}, where T₀ is the time at the smallest size n₀ that finished on that line. Thick grey lines are ideal.${view.sweep.search?.limits ? " A hollow mark breaks a limit, or failed with some seed." : ""}`),
      ]),
    ];
  });
}
