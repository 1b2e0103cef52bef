import type { ChartData, Place } from "../data";
import { addTooltip, button, el, faint, oncePerFrame, section, swatch, toolbar } from "../dom";
import { time } from "../format";
import { arrows, clamp, onKeys } from "../keys";
import { BUFFER_FILL, CONTENDED, type Fill, KINDS, PART_FILLS, STALLED, STOP_TINT, UNCOLOURED, background } from "../palette";
import { exportSVG } from "./export";
import { causeOf, describe, nameOf, pointAt, snap, windowFlag } from "./inspect";
import { type Lane, type Row, Rows, type Span, isKept, isStuck, laneOf, laneRow, readCloseLanes, readLane } from "./lanes";
import { across, along, earliest, lanesAt, mostTelling } from "./move";
import { type Point, type Scene, type TimedStep, middle } from "./scene";
import { type Found, search } from "./search";
import { View } from "./view";

const ROWS_UNFOLDED_AT_FIRST = 70;

const HELP = "Scroll over the chart to zoom, and over the names to see more lanes; drag to pan. Click a red span to find its cause. " +
  "Keys: arrows move, B finds the next blocked span, Enter follows or unfolds, Backspace returns, + and - zoom, Shift and an arrow pans.";

/** What the chart asks of the network's map. */
export interface Places {
  knows(place: Place): boolean;
  mark(place: Place): void;
  show(place: Place): void;
}

/** The Gantt chart, with its controls and its cursor. */
export class Gantt {
  readonly element: HTMLElement;
  map?: Places;

  private readonly lanes: Lane[];
  private readonly closeLanes: Lane[];
  private readonly tree: Rows;
  private readonly scene: Scene;
  private readonly view: View;
  private readonly query = el("input", { type: "search", placeholder: "Lane, stage, a -> b, block 7", ariaLabel: "Search lanes and spans" });
  private found?: Found;
  private readonly status = el("p", { id: "status", role: "status" });
  private readonly backButton = button("Back", () => this.back(), { id: "back", hidden: true });
  private readonly mapButton = button("Show on the map", () => this.map?.show(this.place), { id: "to-map", hidden: true });
  /** The rows with the answer beneath them, which are brought into view together. */
  private readonly body: HTMLElement;
  /** The points from which a cause or a step was followed. */
  private readonly trail: Point[] = [];
  private place: Place = { name: "", isCable: false };

  constructor(chart: ChartData, pinned: { label: string; ports: string[] }) {
    const lanes = (this.lanes = chart.lanes.map(readLane));
    this.closeLanes = readCloseLanes(chart);
    const all = [...lanes, ...this.closeLanes];
    const steps = chart.steps.map((step) => ({ ...step, end: step.parts.reduce((sum, part) => sum + part, step.start) }));
    this.tree = new Rows(all, pinned.label, [...new Set(pinned.ports)].flatMap((port) => lanes.filter((lane) => lane.port === port)), ROWS_UNFOLDED_AT_FIRST);
    this.scene = { chart, lanes: new Map(all.map((lane) => [lane.id, lane])), steps, rows: [], from: 0, to: Math.max(chart.duration, 1), width: 1, highlight: false };
    this.view = new View(this.scene, (row) => this.clickLabel(row));
    this.body = el("div", { className: "body" }, this.view.element, el("div", { className: "answer" }, this.status, this.backButton, this.mapButton));
    const fills = this.fillsInUse();
    const legend = el("div", { className: "legend" }, ...fills.map((fill) => el("span", {}, swatch(background(fill)), fill.name)), this.view.range);
    this.element = section("gantt", "Timeline", legend, chart.notice && el("p", { className: "notice" }, chart.notice), this.toolbar(fills), this.body, faint(HELP));
    this.listen();
    this.refold();
  }

  private fillsInUse(): Fill[] {
    const lanes = [...this.scene.lanes.values()].filter((lane) => !lane.buffer);
    const isDrawn = (kind: number): boolean =>
      lanes.some(({ spans, bins }) => spans.some((span) => span.kind === kind) || bins.some((share, i) => share > 0 && i % KINDS.length === kind));
    const buffers = this.closeLanes.filter((lane) => lane.buffer);
    return [
      ...[...KINDS, UNCOLOURED].filter((fill, kind) => isDrawn(kind) || this.scene.steps.some((step) => step.parts[PART_FILLS.indexOf(fill)])),
      ...(buffers.length > 0 ? [BUFFER_FILL] : []), ...(buffers.some(({ spans }) => spans.length > 0) ? [STOP_TINT] : []),
    ];
  }

  private toolbar(fills: Fill[]): HTMLElement {
    const { scene, view } = this;
    const highlight = el("input", { type: "checkbox", id: "highlight" });
    highlight.addEventListener("change", () => {
      scene.highlight = highlight.checked;
      view.redraw();
    });
    const fold = (open: boolean) => (): void => {
      this.tree.setAll(open);
      this.refold();
    };
    const [from, to] = scene.chart.window;
    // At a level without buffers nothing is blocked, and the first contention stands for it.
    const first = earliest(this.lanes, (_, span) => span.kind === STALLED) ?? earliest(this.lanes, (_, span) => span.kind === CONTENDED);
    const [closeFrom, closeTo] = scene.chart.close?.window ?? [0, 0];
    const stop = earliest(this.closeLanes, (lane, span) => lane.buffer !== undefined && span.kind === STALLED && span.start >= closeFrom);
    return toolbar(
      button("+", () => view.scale(2), { id: "zoom-in", ariaLabel: "Zoom in" }),
      button("−", () => view.scale(0.5), { ariaLabel: "Zoom out" }),
      button("Whole run", () => view.showTime(0, view.duration), { id: "whole-run" }),
      to > from && to - from < view.duration && button("Detailed window", () => view.showTime(from, to), { id: "window" }),
      first && button(first[1].kind === STALLED ? "First blocking" : "First contention", () => this.showFirst(...first), { id: "first-blocking" }),
      closeTo > closeFrom && closeTo - closeFrom < view.duration && button("Close view's window", () => view.showTime(closeFrom, closeTo), { id: "close-window" }),
      stop && button(closeFrom > 0 ? "First STOP in the window" : "First STOP", () => this.showStop(...stop), { id: "first-stop" }),
      button("Fold all", fold(false), { id: "fold" }), button("Unfold all", fold(true), { id: "unfold" }), this.query,
      scene.steps.length > 0 && el("label", {}, highlight, " Highlight the critical path"),
      button("Export SVG", () => exportSVG(scene, view.rows, fills), { id: "export" }));
  }

  private listen(): void {
    const { scene, view } = this;
    this.query.addEventListener("input", () => {
      this.refold();
      this.status.textContent = this.found?.message ?? "";
    });
    onKeys(this.query, { Enter: () => this.showFound() });
    view.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      const point = pointAt(scene, offsetX, offsetY);
      if (!point) return;
      this.choose(point);
      this.follow();
    });
    addTooltip(view.canvas, (x, y) => {
      const point = pointAt(scene, x, y);
      return point ? describe(scene, point) : [];
    });
    const cursor = (): Point => scene.cursor ?? { at: scene.from };
    const move = (point?: Point): void => {
      if (point) this.choose(point);
      this.bringIntoView();
    };
    const fromEnd = (direction: number) => (): void => {
      const end = { row: cursor().row, at: direction > 0 ? 0 : view.duration };
      move(along(scene, end, direction) ?? end);
    };
    onKeys(view.element, {
      ...arrows((dx, dy) => move(dx ? along(scene, cursor(), dx) : across(scene, view.rows, cursor(), dy))),
      ...arrows((dx) => view.pan(dx / 5), "Shift+"),
      "PageUp": () => move(across(scene, view.rows, cursor(), -view.rowsOnScreen)), "PageDown": () => move(across(scene, view.rows, cursor(), view.rowsOnScreen)),
      "Home": fromEnd(1), "End": fromEnd(-1),
      "b": () => move(along(scene, cursor(), 1, true)), "B": () => move(along(scene, cursor(), -1, true)),
      "+": () => view.scale(2), "=": () => view.scale(2), "-": () => view.scale(0.5),
      "Backspace": () => this.back(),
    });
    onKeys(view.canvas, { Enter: () => this.follow() });
  }

  knows(place: Place): boolean {
    return lanesAt(this.lanes, place).length > 0;
  }

  /** Goes to a port or a node, and reports whether it has a lane. */
  showPlace(place: Place): boolean {
    if (!this.knows(place)) return false;
    const [lane, span] = mostTelling(lanesAt(this.lanes, place));
    this.view.showTime(0, this.view.duration);
    this.choose({ row: this.rowOf(lane), at: span ? middle(span) : 0, span });
    this.arrive();
    return true;
  }

  /** Goes to a step of the critical path, in its own lane. */
  showStep(start: number, end: number): void {
    this.zoomTo({ start, end }, 0.1);
    const point = snap(this.scene, { at: middle({ start, end }) }, 0);
    this.choose(point);
    this.follow();
    this.arrive();
  }

  private showFirst(lane: Lane, span: Span): void {
    this.zoomTo(span, 2);
    this.choose({ row: this.rowOf(lane), at: middle(span), span });
    this.follow();
    this.arrive();
  }

  /** Zooms to a STOP, with twice the time on each side that the buffer takes to fill. */
  private showStop(lane: Lane, stop: Span): void {
    const { levels, stopAt, latency } = lane.buffer!;
    const reached = levels.findLastIndex((level) => level.start <= stop.start);
    const lastByte = stop.start - levels[Math.max(reached - 1, 1)]!.start;
    const reach = 2 * Math.max(stopAt * lastByte, latency);
    this.view.showTime(stop.start - reach, stop.start + reach);
    this.choose({ row: this.rowOf(lane), at: stop.start, span: stop });
    this.arrive();
  }

  private showFound(): void {
    const { lanes = [], matches = () => false } = this.found ?? {};
    const first = earliest(lanes, matches);
    if (!first) return;
    const end = lanes.reduce((last, lane) => Math.max(last, lane.spans.findLast((span) => matches(lane, span))?.end ?? 0), 0);
    this.zoomTo({ start: first[1].start, end }, 0.05);
    this.choose({ row: this.rowOf(...first), at: middle(first[1]), span: first[1] });
    this.arrive();
  }

  private zoomTo({ start, end }: { start: number; end: number }, margin: number): void {
    this.view.showTime(start - margin * (end - start), end + margin * (end - start));
  }

  /** Hands the focus to the chart, after a link or a button has moved its cursor. */
  private arrive(): void {
    this.view.canvas.focus({ preventScroll: true });
    this.bringIntoView();
  }

  private readonly bringIntoView = oncePerFrame(() => this.body.scrollIntoView({ block: "nearest" }));

  /** Returns a row of a lane, after undoing any fold or search that hides the lane or its span. */
  private rowOf(lane: Lane, span?: Span): Row {
    const isOwn = (row: Row): boolean => laneOf(row) === lane;
    const shown = this.scene.rows.find((row) => isOwn(row) && this.view.rows.includes(row)) ?? this.view.rows.find(isOwn);
    if (shown && (!span || (this.found?.matches(lane, span) ?? true))) return shown;
    this.query.value = "";
    const row = this.tree.reveal(lane.id)!;
    this.refold();
    return row;
  }

  private choose(point: Point, say = (text: string): string => text): void {
    this.scene.cursor = point;
    this.view.revealCursor();
    this.status.textContent = say(describe(this.scene, point).join("; "));
    const lane = point.row && laneOf(point.row);
    this.place = { name: lane?.port ?? lane?.groups.at(-1) ?? "", isCable: lane?.port !== undefined };
    this.map?.mark(this.place);
    this.mapButton.hidden = !this.map?.knows(this.place);
    this.backButton.hidden = this.trail.length === 0;
  }

  /** Does what the cursor's point offers: folds a group, goes to a step's lane, or goes to the cause of a blocked span. */
  private follow(): void {
    const point = this.scene.cursor;
    const lane = point?.row && laneOf(point.row);
    if (point?.row && !lane) this.toggle(point.row);
    else if (point?.step && !point.row) this.followStep(point, point.step);
    else if (lane && point.span?.kind === STALLED) this.followStall(point, lane, point.span);
  }

  private followStep(point: Point, step: TimedStep): void {
    const lane = this.scene.lanes.get(step.lane);
    if (!lane) return;
    this.trail.push(point);
    this.choose({ row: this.rowOf(lane), at: point.at, step });
    this.bringIntoView();
  }

  private followStall(point: Point, lane: Lane, stall: Span): void {
    const { scene } = this;
    const cause = scene.lanes.get(stall.cause);
    if (!cause || cause === lane) return;
    // What holds up a stuck packet is what is there in the end.
    const at = isStuck(scene.chart, stall) ? stall.end - 1 : clamp(point.at, stall.start, stall.end);
    const span = causeOf(scene, stall, cause, at);
    const length = stall.end - stall.start;
    const missing = isKept(scene.chart, cause, at)
      ? `${nameOf(cause)}, which was busy just before: a stall takes time to spread`
      : `${nameOf(cause)}, whose spans at ${time(at, length)} were not kept: run again with ${windowFlag(stall.start - length, stall.end + length)}`;
    this.trail.push(point);
    this.choose({ row: this.rowOf(cause, span), at: span ? clamp(at, span.start, span.end) : at, span }, (text) => `${lane.name} is held up by ${span || cause.buffer ? text : missing}`);
    this.bringIntoView();
  }

  private back(): void {
    const point = this.trail.pop();
    if (!point) return;
    const isShown = !point.row || this.view.rows.includes(point.row);
    this.choose(isShown ? point : { ...point, row: this.rowOf(point.row!.lanes[0]!) });
    this.arrive();
  }

  private clickLabel(row: Row): void {
    const { scene } = this;
    this.choose(snap(scene, { row, at: clamp(scene.cursor?.at ?? 0, scene.from, scene.to) }, 0));
    if (laneOf(row)) this.arrive();
    else this.toggle(row);
  }

  private toggle(row: Row): void {
    row.open = !row.open;
    this.refold();
  }

  private refold(): void {
    const { scene } = this;
    const query = this.query.value.trim();
    this.found = query ? search(scene.chart, [...scene.lanes.values()], query) : undefined;
    scene.matches = this.found?.matches;
    const rows = this.found?.lanes.map((lane) => laneRow(lane)) ?? this.tree.visible();
    if (scene.cursor?.row && !rows.includes(scene.cursor.row)) scene.cursor = undefined;
    this.view.setRows(rows);
  }
}
