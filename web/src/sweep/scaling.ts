import { el, faint, toolbar } from "../dom";
import { keyAxis, valueAxis } from "./axis";
import { type Mark, chart, referenceLine } from "./chart";
import { Lines, drawn, noResultNotice, yValues } from "./lines";
import { plain, share } from "./results";
import type { Key } from "./sweep";
import { type View, describeResult } from "./view";

const SIZE = /(^|[._])(n|num)?(hosts|ranks|nodes|cores|processors|processes|procs|threads|gpus|accelerators)$/;
const STRONG = { name: "strong: fixed total work", rule: "Speed-up is T₀ / T, and efficiency is the speed-up divided by n / n₀" };
const WEAK = { name: "weak: work grows with the size", rule: "Efficiency is T₀ / T, and speed-up is the efficiency times n / n₀" };

export function scaling(view: View, keys: Key[]): HTMLElement | undefined {
  const sizes = keys.filter((key) => SIZE.test(key.name) && key.numbers?.every((n) => n > 0));
  const time = view.sweep.result("time_s");
  if (!sizes[0] || !time || view.sweep.isTraffic) return undefined;
  const lines = new Lines(view, sizes[0], keys);
  let kind = STRONG;
  return view.panel("scaling", "Scaling", () => {
    const { along } = lines;
    const speedUps: Mark[][] = [];
    const efficiencies: Mark[][] = [];
    const ideals = new Map<number, Mark[]>();
    for (const line of lines.designs()) {
      const base = line.find((design) => design.value(time) > 0);
      const rows = !base ? [] : line.map((design) => {
        const [x, first] = [design.choice[along.index]!, base.choice[along.index]!];
        const growth = along.numbers![x]! / along.numbers![first]!;
        const speedUp = (base.value(time) / (design.value(time) || NaN)) * (kind === WEAK ? growth : 1);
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
      toolbar(view.control("scaling", [STRONG, WEAK], kind, (chosen) => (kind = chosen)), lines.alongControl("over", sizes), lines.byControl()), lines.holdControls(),
      ...(drawn(speedUps).length === 0 ? [noResultNotice(time)] : [
        el("div", { className: "halves" },
          chart(x, valueAxis("speed-up", yValues([...speedUps, ...ideal]), plain, true), [...ideal.map(referenceLine), ...lines.series(speedUps)]),
          chart(x, valueAxis("efficiency", [0, 1, ...yValues(efficiencies)], share), [referenceLine(along.order.map((at) => ({ x: at, y: 1 }))), ...lines.series(efficiencies)])),
        lines.legend(speedUps),
        faint(`${kind.rule}, where T₀ is the time at the smallest size n₀ that finished on that line. Thick grey lines are ideal.${view.sweep.search?.limits ? " A hollow mark breaks a limit, or failed with some seed." : ""} The results do not say whether the work grew with the size: choose strong or weak to match the workload.`),
      ]),
    ];
  });
}
