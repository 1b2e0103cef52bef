import { el, swatch, toolbar } from "../dom";
import { BUSY_RAMP, FOREGROUND, type Fill, background, gradient, shade } from "../palette";
import { slotAxis, spansDecades } from "./axis";
import { FAILURE_COLOUR, chart } from "./chart";
import { type Key, least, most } from "./sweep";
import { type View, describeResult } from "./view";

const FAILED: Fill = { name: "failed", colour: "#fbe3e3", hatch: "M0 8L8 0", textColour: FOREGROUND };
const INFEASIBLE: Fill = { name: "breaks a limit", colour: "#f7f0d8", hatch: "M0 0L8 8", textColour: "#d9c98f" };

export function heatMap(view: View, keys: Key[]): HTMLElement {
  let [across, up] = [keys[0]!, keys[1]!];
  return view.panel("heat-map", "Heat map", () => {
    const { result, sweep } = view;
    const designs = view.slice(across, up);
    const values = designs.filter((design) => design.breaks.length === 0).flatMap((design) => design.spread(result)?.mean ?? []);
    const [low, high] = [least(values), most(values)];
    const isLog = spansDecades(values);
    const depth = (value: number): number => (low === high ? 0.5 : isLog ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low));
    const marks = designs.map((design) => {
      const value = design.value(result);
      const failure = design.failures[0];
      const cell = Number.isNaN(value)
        ? { fill: failure ? FAILED : "#fff", text: failure?.status ?? "no result", textColour: FOREGROUND }
        : design.breaks.length > 0 ? { fill: INFEASIBLE, text: result.format(value), textColour: FOREGROUND }
        : { fill: shade(BUSY_RAMP, depth(value)), text: result.format(value), textColour: depth(value) > 0.6 ? "#fff" : FOREGROUND };
      return Object.assign(view.mark(design, design.choice[across.index]!, design.choice[up.index]!, () => [describeResult(design, result)]), { cell, isHollow: Boolean(failure) && !Number.isNaN(value) });
    });
    const hatches = [FAILED, INFEASIBLE].filter((fill) => marks.some(({ cell }) => cell.fill === fill));
    return [
      toolbar(view.resultControl(),
        view.control("x axis", sweep.keys, across, (key) => ([across, up] = [key, key === up ? across : up])),
        view.control("y axis", sweep.keys, up, (key) => ([across, up] = [key === across ? up : across, key]))),
      view.holdControls(across, up), chart(slotAxis(across), slotAxis(up), [{ colour: FOREGROUND, marks }]),
      el("div", { className: "legend" },
        values.length > 0 && el("span", { className: "scale" }, `${result.label}: ${result.format(low)}`, swatch(gradient(BUSY_RAMP)), result.format(high), isLog && " (log scale)"),
        ...hatches.map((fill) => el("span", {}, swatch(background(fill)), fill.name)),
        designs.some((design) => design.spread(result) && design.failures.length > 0) && el("span", {}, swatch(FAILURE_COLOUR, "corner"), "failed with some seed"),
        designs.length < across.values.length * up.values.length && el("span", { className: "faint" }, "Blank cells were not run.")),
    ];
  });
}
