import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { ChartData } from "./data";
import { addTooltip, button, el, onWidthChange, oncePerFrame, section, sizeCanvas, swatch, toolbar } from "./dom";
import { HEADER_HEIGHT, ROW_HEIGHT, type Scene, drawScene } from "./draw";
import { time } from "./format";
import { causeOf, describePoint, describeSpan, hitTest, nameOf } from "./inspect";
import { type Lane, type Row, Rows, type Span, readLane } from "./lanes";
import { CHARACTER_WIDTH, canvasPainter, paintSVG } from "./painter";
import { FOREGROUND, KINDS, STALLED, background } from "./palette";

const ROWS_ON_SCREEN = 26;
const ROWS_UNFOLDED_AT_FIRST = 70;
const ROWS_EXPORTED = 400;
/** The shortest time, in picoseconds, that the chart zooms to. */
const SHORTEST_VIEW = 20;

export class Gantt {
  readonly element: HTMLElement;
  /** Called with a port when one of its lanes is chosen. */
  onChoose: (port: string) => void = () => {};

  private readonly lanes: Map<number, Lane>;
  private readonly tree: Rows;
  private readonly scene: Scene;
  private rows: Row[] = [];
  private readonly canvas = el("canvas", { tabIndex: 0, ariaLabel: "Gantt chart. Plus and minus zoom; arrows pan." });
  private readonly plot = el("div", { className: "plot" }, this.canvas);
  private readonly labels = el("div", { className: "labels" });
  private readonly content = el("div", {}, el("div", { className: "stage" }, this.labels, this.plot));
  private readonly scroller = el("div", { className: "scroller" }, this.content);
  private readonly search = el("input", { type: "search", placeholder: "Search lanes", ariaLabel: "Search lanes" });
  private readonly range = el("span", { id: "range", className: "faint" });
  private readonly status = el("p", { id: "status", className: "faint", role: "status" });
  private readonly zoomer = zoom<HTMLCanvasElement, unknown>();
  private readonly redraw = oncePerFrame(() => this.draw());
  private labelsShown = "";

  constructor(chart: ChartData, hotPorts: string[]) {
    const lanes = chart.lanes.map(readLane);
    const steps = chart.steps.map((step) => ({ ...step, end: step.parts.reduce((sum, part) => sum + part, step.start) }));
    this.lanes = new Map(lanes.map((lane) => [lane.id, lane]));
    this.tree = new Rows(lanes, hotPorts.slice(0, 3).flatMap((port) => lanes.filter((lane) => lane.port === port)), ROWS_UNFOLDED_AT_FIRST);
    this.scene = { chart, steps, rows: [], from: 0, to: Math.max(chart.duration, 1), width: 0, highlight: false };
    this.status.textContent = "Each lane shows one resource, such as a link or a core. Scroll over the chart to zoom, and over the names to see more lanes. Drag to pan. Click a red span to find its cause.";
    this.element = section("gantt", "Timeline", legend(), chart.notice && el("p", { className: "notice" }, chart.notice), this.toolbar(), this.scroller, this.status);
    this.listen();
    this.refold();
  }

  private get duration(): number {
    return Math.max(this.scene.chart.duration, 1);
  }

  private toolbar(): HTMLElement {
    const { chart } = this.scene;
    const highlight = el("input", { type: "checkbox", id: "highlight" });
    highlight.addEventListener("change", () => {
      this.scene.highlight = highlight.checked;
      this.redraw();
    });
    const fold = (open: boolean) => (): void => {
      this.tree.setAll(open);
      this.refold();
    };
    const hasWindow = chart.window[1] > chart.window[0] && chart.window[1] - chart.window[0] < chart.duration;
    return toolbar(
      button("+", () => this.scale(2), { id: "zoom-in", ariaLabel: "Zoom in" }),
      button("−", () => this.scale(0.5), { ariaLabel: "Zoom out" }),
      button("Whole run", () => this.showTime(0, this.duration), { id: "whole-run" }),
      hasWindow && button("Detailed window", () => this.showTime(...chart.window), { id: "window" }),
      button("Fold all", fold(false), { id: "fold" }), button("Unfold all", fold(true)), this.search,
      el("label", {}, highlight, " Highlight the critical path"), button("Export SVG", () => this.export(), { id: "export" }), this.range);
  }

  private listen(): void {
    const { scene } = this;
    this.zoomer.scaleExtent([1, Math.max(this.duration / SHORTEST_VIEW, 1)]).on("zoom", ({ transform }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
      scene.from = Math.max((transform.invertX(0) / scene.width) * this.duration, 0);
      scene.to = Math.min(scene.from + this.duration / transform.k, this.duration);
      this.redraw();
    });
    select(this.canvas).call(this.zoomer);
    onWidthChange(this.plot, (width) => {
      scene.width = width;
      this.zoomer.extent([[0, 0], [width, 1]]).translateExtent([[0, -Infinity], [width, Infinity]]);
      this.showTime(scene.from, scene.to);
    });
    this.scroller.addEventListener("scroll", this.redraw);
    this.search.addEventListener("input", () => this.refold());
    this.canvas.addEventListener("click", (event) => this.click(event.offsetX, event.offsetY));
    this.canvas.addEventListener("keydown", ({ key }) => {
      const shift = ((scene.to - scene.from) / 5) * ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
      this.showTime(scene.from + shift, scene.to + shift);
      this.scale({ "+": 2, "=": 2, "-": 0.5 }[key] ?? 1);
    });
    addTooltip(this.canvas, (x, y) => describePoint(scene, this.lanes, x, y));
  }

  private scale(factor: number): void {
    this.zoomer.scaleBy(select(this.canvas), factor);
  }

  showTime(from: number, to: number): void {
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW), this.duration);
    const start = Math.min(Math.max(from, 0), this.duration - length);
    this.zoomer.transform(select(this.canvas), zoomIdentity.scale(this.duration / length).translate((-start / this.duration) * this.scene.width, 0));
  }

  /** Brings the lane of a port, or the first of a node, into view. */
  showPlace(name: string): void {
    const all = [...this.lanes.values()];
    const lane = all.find(({ port }) => port === name) ?? all.find(({ groups }) => groups.at(-1) === name);
    this.status.textContent = lane ? nameOf(lane) : `${name} has no lane in the timeline, since nothing happens there.`;
    if (lane) this.choose(lane);
    this.element.scrollIntoView({ block: "nearest" });
  }

  private choose(lane: Lane, span?: Span): void {
    this.scene.marked = { lane: lane.id, span };
    const isOwn = (row: Row): boolean => row.children.length === 0 && row.lanes[0] === lane;
    if (!this.scene.rows.some(isOwn)) {
      this.search.value = "";
      const row = this.tree.reveal(lane.id)!;
      this.refold();
      this.scroller.scrollTop = (this.rows.indexOf(row) - ROWS_ON_SCREEN / 2) * ROW_HEIGHT;
    }
    this.redraw();
    this.onChoose(lane.port ?? "");
  }

  private click(x: number, y: number): void {
    const { at, row, span } = hitTest(this.scene, x, y);
    if (row && row.children.length > 0) this.toggle(row);
    if (!row || !span) return;
    const lane = row.lanes[0]!;
    const cause = span.kind === STALLED ? this.lanes.get(span.cause) : undefined;
    const found = cause && causeOf(span, cause, at);
    this.status.textContent = cause
      ? `${lane.name} is held up by ${found ? describeSpan(this.scene, cause, found).join("; ") : nameOf(cause)}`
      : describeSpan(this.scene, lane, span).join("; ");
    this.choose(cause ?? lane, cause ? found : span);
  }

  private toggle(row: Row): void {
    row.open = !row.open;
    this.refold();
  }

  private refold(): void {
    this.rows = this.tree.visible(this.search.value.trim());
    this.content.style.height = `${HEADER_HEIGHT + this.rows.length * ROW_HEIGHT}px`;
    this.scroller.style.height = `${HEADER_HEIGHT + Math.min(this.rows.length, ROWS_ON_SCREEN) * ROW_HEIGHT}px`;
    this.labelsShown = "";
    this.redraw();
  }

  private draw(): void {
    const { scene } = this;
    const first = Math.round(this.scroller.scrollTop / ROW_HEIGHT);
    scene.rows = this.rows.slice(first, first + ROWS_ON_SCREEN);
    if (scene.width === 0) return;
    drawScene(canvasPainter(sizeCanvas(this.canvas, scene.width, HEADER_HEIGHT + scene.rows.length * ROW_HEIGHT)), scene);
    const resolution = (scene.to - scene.from) / 100;
    this.range.textContent = `${time(scene.from, resolution)} to ${time(scene.to, resolution)}`;
    if (this.labelsShown !== `${first} ${scene.marked?.lane}`) {
      this.labelsShown = `${first} ${scene.marked?.lane}`;
      this.labels.replaceChildren(el("div", { className: "label path" }, "critical path"), ...scene.rows.map((row) => this.label(row)));
    }
  }

  private label(row: Row): HTMLElement {
    const lane = row.lanes[0]!;
    const label = row.children.length > 0
      ? button(row.label, () => this.toggle(row), { className: "label group", ariaExpanded: String(row.open), title: row.label })
      : button(row.label, () => this.choose(lane), { className: `label${this.scene.marked?.lane === lane.id ? " marked" : ""}`, title: nameOf(lane) });
    label.style.setProperty("--depth", String(row.depth));
    return label;
  }

  /** Saves the time in view, for the unfolded rows. */
  private export(): void {
    const scene = { ...this.scene, rows: this.rows.length > ROWS_EXPORTED ? this.scene.rows : this.rows };
    const left = -Math.max(100, ...scene.rows.map((row) => (row.label.length + 2 * row.depth + 3) * CHARACTER_WIDTH));
    const bottom = HEADER_HEIGHT + scene.rows.length * ROW_HEIGHT;
    const text = paintSVG(left, Math.max(scene.width - left, 700), bottom + 1.5 * ROW_HEIGHT, (p) => {
      drawScene(p, scene);
      p.text(left + 6, 1.5 * ROW_HEIGHT, "critical path", FOREGROUND);
      scene.rows.forEach((row, i) => p.text(left + 6 + 2 * CHARACTER_WIDTH * row.depth, HEADER_HEIGHT + (i + 0.5) * ROW_HEIGHT, row.label, FOREGROUND));
      KINDS.forEach((fill, i) => {
        p.box(left + 6 + 136 * i, bottom + 10, 16, 14, fill);
        p.text(left + 26 + 136 * i, bottom + 17, fill.name, FOREGROUND);
      });
    });
    el("a", { href: URL.createObjectURL(new Blob([text], { type: "image/svg+xml" })), download: "gantt.svg" }).click();
  }
}

function legend(): HTMLElement {
  return el("div", { className: "legend" }, ...KINDS.map((fill) => el("span", {}, swatch(background(fill)), fill.name)));
}
