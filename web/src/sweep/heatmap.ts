import { el } from "../dom";
import { BUSY_RAMP, type Fill, INK, background, shade } from "../palette";
import { slotAxis, spansDecades } from "./axis";
import { ALARM, chart } from "./chart";
import { type Key, least, most } from "./sweep";
import { type View, figure, toolbar } from "./view";

const FAILED: Fill = { name: "failed", colour: "#fbe3e3", strokes: "M0 8L8 0", ink: INK };
const BARRED: Fill = { name: "breaks a limit", colour: "#f7f0d8", strokes: "M0 0L8 8", ink: "#d9c98f" };

export function heatMap(view: View, keys: Key[]): HTMLElement {
  let [across, up] = [keys[0]!, keys[1]!];
  return view.panel("heat-map", "Heat map", () => {
    const { result, sweep } = view;
    const designs = view.slice(across, up);
    const values = designs.filter((design) => design.breaks.length === 0).flatMap((design) => design.spread(result)?.mean ?? []);
    const [low, high, isLog] = [least(values), most(values), spansDecades(values)];
    const depth = (value: number): number => (low === high ? 0.5 : isLog ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low));
    const marks = designs.map((design) => {
      const [value, failure] = [design.value(result), design.failures[0]];
      const cell = Number.isNaN(value)
        ? { fill: failure ? FAILED : "#fff", text: failure?.status ?? "no result", ink: INK }
        : design.breaks.length > 0 ? { fill: BARRED, text: result.format(value), ink: INK }
        : { fill: shade(BUSY_RAMP, depth(value)), text: result.format(value), ink: depth(value) > 0.6 ? "#fff" : INK };
      return Object.assign(view.mark(design, design.choice[across.index]!, design.choice[up.index]!, () => [figure(design, result)]), { cell, isHollow: Boolean(failure) && !Number.isNaN(value) });
    });
    const [ramp, corner] = [el("i"), el("i", { className: "corner" })];
    corner.style.background = ALARM;
    ramp.style.background = `linear-gradient(to right, ${[0, 0.5, 1].map((at) => shade(BUSY_RAMP, at)).join()})`;
    const hatches = [FAILED, BARRED].filter((fill) => marks.some(({ cell }) => cell.fill === fill)).map((fill) => {
      const hatch = el("i");
      hatch.style.background = background(fill);
      return el("span", {}, hatch, fill.name);
    });
    return [
      toolbar(view.resultControl(),
        view.control("across", sweep.keys, across, (key) => ([across, up] = [key, key === up ? across : up])),
        view.control("up", sweep.keys, up, (key) => ([across, up] = [key === across ? up : across, key]))),
      view.holdControls(across, up), chart(slotAxis(across), slotAxis(up), [{ colour: INK, marks }]),
      el("div", { className: "legend" },
        values.length > 0 && el("span", { className: "scale" }, result.format(low), ramp, result.format(high), isLog && " (log scale)"),
        ...hatches,
        designs.some((design) => design.spread(result) && design.failures.length > 0) && el("span", {}, corner, "failed with some seed"),
        designs.length < across.values.length * up.values.length && el("span", { className: "faint" }, "Blank cells were not run.")),
    ];
  });
}
