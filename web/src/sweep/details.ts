import { type Child, button, el, faint, toolbar } from "../dom";
import type { Point } from "./data";
import { type Design, type Sweep, isOK } from "./sweep";
import { describeResult, select } from "./view";

export function command(text: string): HTMLElement {
  // Lines break between words, and not inside a flag.
  const block = el("pre", {}, ...text.split(/(\s+)/).map((word, i) => (i % 2 === 0 ? el("span", {}, word) : word)));
  const copy = button("Copy", async () => {
    // If the browser refuses access to the clipboard, the user can still copy the selection.
    getSelection()?.selectAllChildren(block);
    copy.textContent = await navigator.clipboard?.writeText(text).then(() => "Copied", () => undefined) ?? "Selected";
  });
  return el("div", { className: "command" }, block, copy);
}

/** One point of a design, with a choice of its other seeds. */
export function details(sweep: Sweep, design: Design, first: Point): HTMLElement {
  const { points } = design;
  const body = el("div");
  const show = (point: Point): void => {
    const figures = sweep.results.flatMap(({ name, index, format }) => {
      const value = point.results[index] ?? NaN;
      return Number.isNaN(value) ? [] : el("span", {}, el("span", { className: "faint" }, name), " ", el("b", {}, format(value)));
    });
    body.replaceChildren(el("div", {},
      !isOK(point) && el("p", { className: "failed" }, point.status), point.reason && el("pre", { className: "why" }, point.reason),
      ...design.breaks.map((limit) => el("p", { className: "failed" }, `This design breaks ${limit}${point.breaks?.includes(limit) ? "" : " with another seed"}.`)),
      sweep.level && faint(`This design was ${sweep.verdicts(design).at(-1)}.`),
      el("div", { className: "legend" }, ...figures), point.command ? command(point.command) : faint("This point has no command.")));
  };
  show(first);
  const names = points.map((point, i) => (sweep.seed?.values[point.choice[sweep.seed.index]!] ?? String(i + 1)) + (isOK(point) ? "" : ` (${point.status})`));
  const others = points.length > 1 && select(sweep.seed ? "seed" : "run", names, points.indexOf(first), (index) => show(points[index]!));
  const title = sweep.settings(first, sweep.allKeys.filter((key) => key !== sweep.seed || points.length === 1));
  return el("div", {}, toolbar(el("b", { className: "settings" }, title), others), body,
    points.length > 1 && sweep.measure && faint(`Mean: ${describeResult(design, sweep.measure)}.`));
}

/** Stays at the foot of the window, so that a click anywhere on the page shows its point. */
export class Drawer {
  readonly element = el("section", { id: "chosen", hidden: true, tabIndex: -1, ariaLabel: "The chosen point" });

  constructor(private readonly sweep: Sweep, private readonly hold?: (design: Design) => void) {
    addEventListener("keydown", (event) => event.key === "Escape" && this.close());
  }

  private close(): void {
    this.element.hidden = true;
  }

  open(design: Design, point = design.points.find(isOK) ?? design.points[0]!): void {
    const { hold, element } = this;
    const actions: Child[] = [hold && button("Hold the plots at this design", () => hold(design), { id: "hold" }), button("Close", () => this.close(), { id: "close" })];
    element.replaceChildren(el("div", { className: "toolbar actions" }, ...actions), details(this.sweep, design, point));
    element.hidden = false;
    element.focus({ preventScroll: true });
  }
}
