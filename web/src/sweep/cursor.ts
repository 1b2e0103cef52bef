import { el, styled } from "../dom";
import type { Axis } from "./axis";
import type { Mark, Series } from "./chart";

interface Stop {
  mark: Mark;
  line: number;
  across: number;
  up: number;
}

/** Lets the keyboard read and open a chart's marks. Returns the element that shows the current one, to be laid over the plot. */
export function addCursor(frame: HTMLElement, x: Axis, y: Axis, series: Series[]): HTMLElement {
  const stops: Stop[] = series
    .flatMap(({ marks }, line) => marks.filter((mark) => mark.describe).map((mark) => ({ mark, line, across: x.place(mark.x), up: y.place(mark.y) })))
    .filter(({ across, up }) => !Number.isNaN(across + up))
    .toSorted((a, b) => a.across - b.across || a.up - b.up);
  const [ring, words] = [el("i"), el("div", { role: "status" })];
  let current = 0;

  const show = (): void => {
    const { mark, across, up } = stops[current]!;
    styled(ring, { left: `${100 * across}%`, top: `${100 * (1 - up)}%` });
    styled(words, up > 0.5 ? { top: "", bottom: "4px" } : { top: "4px", bottom: "" });
    words.textContent = mark.describe!().join("\n");
  };
  /** Finds the nearest mark in the next column, on the same line if that has one there. */
  const beside = (sign: number): number => {
    const from = stops[current]!;
    const next = sign > 0 ? stops.find(({ across }) => across > from.across) : stops.findLast(({ across }) => across < from.across);
    const distance = ({ line, up }: Stop): number => Number(line !== from.line) + Math.abs(up - from.up);
    return next ? stops.indexOf(stops.filter(({ across }) => across === next.across).reduce((a, b) => (distance(b) < distance(a) ? b : a))) : current;
  };
  // Up and down go on into the next column, so they reach every mark, even one that lies under another.
  const moves = new Map<string, () => number>([
    ["ArrowRight", () => beside(1)], ["ArrowLeft", () => beside(-1)], ["ArrowUp", () => Math.min(current + 1, stops.length - 1)], ["ArrowDown", () => Math.max(current - 1, 0)],
    ["Home", () => 0], ["End", () => stops.length - 1],
  ]);

  frame.role = stops.length > 0 ? "application" : "img";
  if (stops.length > 0) {
    frame.tabIndex = 0;
    frame.ariaLabel += ". The arrow keys move between marks, and Enter opens one.";
    frame.addEventListener("focus", show);
    frame.addEventListener("keydown", (event) => {
      const [move, opens] = [moves.get(event.key), event.key === "Enter" || event.key === " "];
      if (event.altKey || event.ctrlKey || event.metaKey || !(move || opens)) return;
      event.preventDefault();
      current = move?.() ?? current;
      show();
      if (opens) stops[current]!.mark.choose?.();
    });
  }
  return el("div", { className: "cursor" }, ring, words);
}
