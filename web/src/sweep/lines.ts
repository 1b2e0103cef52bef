import { type Child, el, faint, swatch } from "../dom";
import type { Mark, Series } from "./chart";
import type { Result } from "./results";
import type { Design, Key } from "./sweep";
import { type View, describeResult } from "./view";

export const BLUE = "#2a72d4";
const COLOURS = [BLUE, "#e8790c", "#2e9e4f", "#d92b2b", "#8250c4", "#0f9aa8", "#8a5a2b", "#1c2430"];
const DASHES = [[], [8, 3], [3, 2], [10, 3, 2, 3]];

/** A family of lines along one key, one for each value of another that the reader chooses. */
export class Lines {
  private by: Key | undefined;

  constructor(private readonly view: View, public along: Key, keys: Key[]) {
    this.by = keys.find((key) => key !== along);
  }

  alongControl(label: string, keys: Key[]): Child {
    return this.view.control(label, keys, this.along, (key) => {
      if (key === this.by) this.by = this.along;
      this.along = key;
    });
  }

  byControl(): Child {
    return this.view.control("a line for each", [undefined, ...this.view.sweep.keys.filter((key) => key !== this.along)], this.by, (key) => (this.by = key));
  }

  holdControls(): Child {
    return this.view.holdControls(this.along, this.by);
  }

  /** Returns the values that get a line: all, or an evenly spaced sample that includes the held value. */
  private shown({ order }: Key, held: number): number[] {
    if (order.length <= COLOURS.length) return order;
    const even = new Set([held, ...COLOURS.slice(1).map((_, i) => order[Math.round((i * (order.length - 1)) / (COLOURS.length - 2))])]);
    return order.filter((choice) => even.has(choice));
  }

  /** Returns each line's designs, in the order of the axis. */
  designs(): Design[][] {
    const { view, along, by } = this;
    const rank = new Map(along.order.map((choice, i) => [choice, i]));
    const slice = view.slice(along, by).toSorted((a, b) => rank.get(a.choice[along.index]!)! - rank.get(b.choice[along.index]!)!);
    return by ? this.shown(by, view.heldAt(by)).map((choice) => slice.filter((design) => design.choice[by.index] === choice)) : [slice];
  }

  /** Values that are not numbers have nothing between them, so no line joins them. */
  series(marks: Mark[][]): Series[] {
    return marks.map((line, i) => ({ colour: COLOURS[i]!, marks: line, line: this.along.numbers && DASHES[i % DASHES.length] }));
  }

  legend(marks: Mark[][]): Child {
    const { by } = this;
    if (!by) return false;
    const shown = this.shown(by, this.view.heldAt(by));
    const entries = shown.map((choice, i) =>
      el("span", {}, swatch(COLOURS[i]!, "dot"), `${by.name} = ${by.values[choice]}`, drawn([marks[i]!]).length === 0 && el("span", { className: "faint" }, " (no result)")));
    return el("div", { className: "legend" }, ...entries, shown.length < by.values.length && el("span", { className: "faint" }, `${shown.length} of ${by.values.length} values`));
  }
}

/** Returns the mark of a design's mean, with a whisker over its seeds. */
export function resultMark(view: View, design: Design, x: number, result: Result): Mark {
  const spread = design.spread(result);
  return { ...view.mark(design, x, design.value(result), () => [describeResult(design, result)]), range: spread && spread.low < spread.high ? [spread.low, spread.high] : undefined };
}

export const drawn = (marks: Mark[][]): Mark[] => marks.flat().filter((mark) => !Number.isNaN(mark.y));
export const yValues = (marks: Mark[][]): number[] => drawn(marks).flatMap((mark) => mark.range ?? mark.y);
export const noResultNotice = (result: Result): HTMLElement => faint(`No point with the held values has a result for ${result.name}.`);
