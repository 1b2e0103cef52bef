import { faint, toolbar } from "../dom";
import { count } from "../format";
import { keyAxis, spansDecades, valueAxis } from "./axis";
import { chart } from "./chart";
import { Lines, drawn, noResultNotice, resultMark, yValues } from "./lines";
import type { Key } from "./sweep";
import type { View } from "./view";

const SCALES = [{ name: "automatic" }, { name: "linear", isLog: false }, { name: "log", isLog: true }];

/** The keys come in the order of their influence. */
export function curves(view: View, keys: Key[]): HTMLElement {
  const lines = new Lines(view, view.sweep.load ?? keys.find((key) => key.numbers) ?? keys[0]!, keys);
  let scale = SCALES[0]!;
  return view.panel("curves", "Curves", () => {
    const { result } = view;
    const marks = lines.designs().map((line) => line.map((design) => resultMark(view, design, design.choice[lines.along.index]!, result)));
    const values = yValues(marks);
    const shown = drawn(marks);
    const missing = marks.flat().length - shown.length;
    const notes = [
      shown.some((mark) => mark.range) && "Marks are means over seeds; whiskers run from the lowest to the highest.",
      shown.some((mark) => mark.isHollow) && `A hollow mark ${view.sweep.search?.limits ? "breaks a limit, or " : ""}failed with some seed.`,
      missing > 0 && `Not shown, since the result is missing: ${count(missing, "design")}.`,
      scale.isLog && values.some((value) => value <= 0) && "The scale stays linear, as not every value is above zero.",
      "Click a mark for its details, or use the arrow keys and Enter.",
    ];
    return [
      toolbar(view.resultControl(), lines.alongControl("against", view.sweep.keys), lines.byControl(), view.control("scale", SCALES, scale, (chosen) => (scale = chosen))),
      lines.holdControls(),
      ...(shown.length === 0 ? [noResultNotice(result)] : [
        chart(keyAxis(lines.along), valueAxis(result.label, values, result.format, scale.isLog ?? spansDecades(values)), lines.series(marks)),
        lines.legend(marks), faint(notes.filter(Boolean).join(" ")),
      ]),
    ];
  });
}
