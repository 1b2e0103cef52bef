import { el, faint, toolbar } from "../dom";
import { valueAxis } from "./axis";
import { chart, referenceLine } from "./chart";
import { Lines, drawn, noResultNotice, resultMark, yValues } from "./lines";
import { type Result, share } from "./results";
import { type Design, type Key, type Sweep, most } from "./sweep";
import { type View, describeResult } from "./view";

/** The share of the offered load below which a run of traffic warns of saturation. */
const SATURATED_BELOW = 0.95;

export function isSaturated(sweep: Sweep, design: Design): boolean {
  const [offered, accepted] = [sweep.result("offered_load"), sweep.result("accepted_load")];
  return Boolean(offered && accepted && design.value(accepted) < SATURATED_BELOW * design.value(offered));
}

export function latency(view: View, keys: Key[]): HTMLElement | undefined {
  const { sweep } = view;
  const [offered, accepted] = [sweep.result("offered_load"), sweep.result("accepted_load")];
  if (!sweep.load || !offered || !accepted) return undefined;
  const lines = new Lines(view, sweep.load, keys);
  const latencies = sweep.results.filter((result) => /^(mean|p99)_latency_s$/.test(result.name));
  let chosen = sweep.time!;
  return view.panel("latency", "Latency against load", () => {
    const designs = lines.designs();
    const marksOf = (result: Result) => designs.map((line) => line.map((design) => {
      const saturated = isSaturated(sweep, design);
      const figures = (): string[] => [describeResult(design, chosen), `offered ${offered.format(design.value(offered))}, accepted ${accepted.format(design.value(accepted))}${saturated ? ": saturated" : ""}`];
      const { describe } = view.mark(design, 0, 0, figures);
      return Object.assign(resultMark(view, design, design.value(offered), result), { isHollow: saturated, describe });
    }));
    const [delays, loads] = [marksOf(chosen), marksOf(accepted)];
    const top = most(drawn(delays).map((mark) => mark.x).filter(Number.isFinite));
    const controls = [toolbar(view.control("latency", latencies, chosen, (result) => (chosen = result)), lines.byControl()), lines.holdControls()];
    if (!Number.isFinite(top)) return [...controls, noResultNotice(chosen)];
    const x = valueAxis(offered.label, [0, top], offered.format);
    return [
      ...controls,
      el("div", { className: "halves" },
        chart(x, valueAxis(chosen.label, yValues(delays), chosen.format), lines.series(delays)),
        chart(x, valueAxis(accepted.label, [0, top, ...yValues(loads)], accepted.format), [referenceLine([{ x: 0, y: 0 }, { x: top, y: top }]), ...lines.series(loads)])),
      lines.legend(delays),
      faint(`Loads are shares of a host's link bandwidth. At a hollow mark the network accepts under ${share(SATURATED_BELOW)} of what is offered. Unless faults explain that, it is saturated, and latency grows with the run's length.`),
    ];
  });
}
