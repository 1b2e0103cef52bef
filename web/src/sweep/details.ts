import { type Child, button, el, faint, toolbar } from "../dom";
import type { Point } from "./data";
import type { Result } from "./results";
import { type Design, type Sweep, isOK } from "./sweep";
import { type View, describeResult, select } from "./view";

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

const figure = (label: string, text: string, title: string): HTMLElement => el("span", { title }, el("span", { className: "faint" }, label), " ", el("b", {}, text));

export const phraseList = (phrases: { name: string; text: Child }[]): HTMLElement =>
  el("dl", {}, ...phrases.flatMap(({ name, text }) => [el("dt", {}, name), el("dd", {}, text)]));

function figures(sweep: Sweep, point: Point): HTMLElement {
  return el("div", { className: "legend" }, ...sweep.results.map(({ name, label, index, format }) => {
    const value = point.results[index] ?? NaN;
    return !Number.isNaN(value) && figure(label, format(value), `${name} = ${value}`);
  }));
}

/** One point of a design, with a choice of its other seeds. `more` gives what follows a point's figures. */
export function details(sweep: Sweep, design: Design, first: Point, result: Result | undefined, more: (point: Point) => Child[] = () => []): HTMLElement {
  const { points } = design;
  const body = el("div");
  const show = (point: Point): void => {
    body.replaceChildren(el("div", {},
      !isOK(point) && el("p", { className: "failed" }, point.status),
      point.reason && el("pre", { className: "why" }, [point.reason, point.detail].filter(Boolean).join("\n")),
      ...design.breaks.map((limit) => el("p", { className: "failed" }, `This design breaks ${limit}${point.breaks?.includes(limit) ? "" : " with another seed"}.`)),
      sweep.level && faint(`This design was ${sweep.verdicts(design).at(-1)}.`),
      figures(sweep, point), point.command ? command(point.command) : faint("This point has no command."), ...more(point)));
  };
  show(first);
  const names = points.map((point, i) => (sweep.seed?.values[point.choice[sweep.seed.index]!] ?? String(i + 1)) + (isOK(point) ? "" : ` (${point.status})`));
  const others = points.length > 1 && select(sweep.seed ? "seed" : "run", names, points.indexOf(first), (index) => show(points[index]!));
  const title = sweep.settings(first, sweep.allKeys.filter((key) => key !== sweep.seed || points.length === 1));
  return el("div", {}, toolbar(el("b", { className: "settings" }, title), others), body,
    points.length > 1 && result && faint(`Mean: ${describeResult(design, result)}.`));
}

/** Stays at the foot of the window, so that a click anywhere on the page shows its point. */
export class Drawer {
  readonly element = el("section", { id: "chosen", hidden: true, tabIndex: -1, ariaLabel: "The chosen point" });
  private restoreFocus = (): void => {};

  constructor(private readonly sweep: Sweep, private readonly view: View | undefined) {
    addEventListener("keydown", (event) => event.key === "Escape" && !this.element.hidden && this.close());
  }

  private close(): void {
    if (this.element.contains(document.activeElement)) this.restoreFocus();
    this.element.hidden = true;
  }

  open(design: Design, point = design.first): void {
    const { sweep, view, element } = this;
    const opener = document.activeElement as HTMLElement;
    const around = opener.closest("section, header");
    // Holding the plots draws them anew, without the element that had the focus.
    this.restoreFocus = () => (opener.isConnected ? opener : around?.querySelector<HTMLElement>(".chart, select, button"))?.focus({ preventScroll: true });
    const more = (shown: Point): Child[] => [
      shown.notes && phraseList(sweep.notes(shown)),
      shown.parts && el("details", {}, el("summary", {}, "The machine and the workload of this point"), phraseList(sweep.parts(shown))),
    ];
    element.replaceChildren(
      el("div", { className: "toolbar actions" },
        view && sweep.keys.length > 1 && button("Hold the plots at this design", () => view.holdAt(design), { id: "hold" }), button("Close", () => this.close(), { id: "close" })),
      details(sweep, design, point, view?.result, more));
    element.hidden = false;
    element.focus({ preventScroll: true });
  }
}
