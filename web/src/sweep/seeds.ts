import { el, faint, toolbar } from "../dom";
import { count } from "../format";
import { slotAxis, valueAxis } from "./axis";
import { chart, referenceLine } from "./chart";
import { BLUE } from "./lines";
import { share } from "./results";
import { type Design, isOK } from "./sweep";
import { type View, describeResult } from "./view";

const MOST_DESIGNS = 40;

/** Shows each seed's result beside its design's mean, for the designs that spread most. */
export function seeds(view: View): HTMLElement | undefined {
  const { sweep } = view;
  const { seed } = sweep;
  if (!seed || !sweep.designs.some((design) => design.points.filter(isOK).length > 1)) return undefined;
  return view.panel("seeds", "Spread over seeds", () => {
    const { result } = view;
    const widthOf = (design: Design): number => (design.spread(result)!.high - design.spread(result)!.low) / Math.abs(design.value(result));
    const repeated = sweep.tried.filter((design) => design.samples(result).length > 1);
    const ranked = repeated.filter((design) => design.value(result) !== 0).toSorted((a, b) => widthOf(b) - widthOf(a));
    const widest = ranked[0];
    const controls = toolbar(view.resultControl());
    if (!widest || widthOf(widest) === 0) {
      const varies = repeated.some((design) => design.spread(result)!.low < design.spread(result)!.high);
      return [controls, el("p", {}, repeated.length === 0 ? `No design has ${result.name} from two seeds.` : varies ? `${result.name} varies about a mean of zero.` : `The seed does not change ${result.name}.`)];
    }
    const median = (widthOf(ranked[Math.floor((ranked.length - 1) / 2)]!) + widthOf(ranked[Math.floor(ranked.length / 2)]!)) / 2;
    const shown = ranked.slice(0, MOST_DESIGNS);
    const marks = shown.flatMap((design, x) => design.points.filter(isOK).flatMap((point) => {
      const value = point.results[result.index] ?? NaN;
      const figures = (): string[] => [`${sweep.settings(point, [seed])}: ${result.format(value)}`, describeResult(design, result)];
      return Number.isNaN(value) ? [] : view.mark(design, x, (value - design.value(result)) / Math.abs(design.value(result)), figures, point);
    }));
    const x = slotAxis({ name: "designs, by decreasing spread", index: -1, values: shown.map((_, i) => String(i + 1)), order: [...shown.keys()] });
    const sentence = ranked.length === 1 ? `${describeResult(widest, result)}: a range of ${share(median)} of the mean.`
      : `Over seeds, the range of ${result.name} is ${share(median)} of the mean in the median design, and ${share(widthOf(widest))} at most, with ${sweep.settings(widest)}.`;
    return [
      controls, el("p", {}, sentence),
      chart(x, valueAxis("deviation from the design's mean", marks.map((mark) => mark.y), share), [referenceLine([{ x: 0, y: 0 }, { x: shown.length - 1, y: 0 }]), { colour: BLUE, marks }]),
      faint("Each column is a design, and each mark one of its seeds.", shown.length < ranked.length && ` These are the ${shown.length} of ${count(ranked.length, "design")} with the widest spread.`),
    ];
  });
}
