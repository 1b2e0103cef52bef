import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import { button, el, onWidthChange, oncePerFrame, sizeCanvas } from "../dom";
import { interval } from "../format";
import { clamp } from "../keys";
import { shorten } from "../names";
import { canvasPainter } from "../painter";
import { drawScene } from "./draw";
import { nameOf } from "./inspect";
import { type Row, laneOf } from "./lanes";
import { HEADER_HEIGHT, ROW_HEIGHT, type Scene, heightOf, topsOf } from "./scene";

const MOST_ROWS_ON_SCREEN = 26;
/** The height that a window must keep for the axis and for the answer beneath the rows. */
const RESERVED_HEIGHT = HEADER_HEIGHT + 130;
/** The shortest time, in picoseconds, that the chart zooms to. */
const SHORTEST_VIEW = 20;

/** A view draws the rows that fit on the screen, with their labels, and zooms and scrolls them. */
export class View {
  readonly canvas = el("canvas", { tabIndex: 0, role: "application", ariaLabel: "Gantt chart. The arrows read its spans." });
  readonly range = el("span", { id: "range", className: "faint" });
  /** All the rows, on the screen or not. */
  rows: Row[] = [];

  private readonly plot = el("div", { className: "plot" }, this.canvas);
  private readonly labels = el("div", { className: "labels" });
  private readonly content = el("div", {}, el("div", { className: "stage" }, this.labels, this.plot));
  readonly element = el("div", { className: "scroller", tabIndex: -1 }, this.content);
  readonly redraw = oncePerFrame(() => this.draw());
  private readonly zoomer = zoom<HTMLCanvasElement, unknown>();
  private readonly ruler = new OffscreenCanvas(1, 1).getContext("2d")!;
  /** What the labels were last made from. */
  private labelled: unknown[] = [];
  private revealing?: Row;

  constructor(private readonly scene: Scene, private readonly onLabel: (row: Row) => void) {
    this.zoomer.scaleExtent([1, Math.max(this.duration / SHORTEST_VIEW, 1)]).on("zoom", ({ transform }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
      scene.from = Math.max((transform.invertX(0) / scene.width) * this.duration, 0);
      scene.to = Math.min(scene.from + this.duration / transform.k, this.duration);
      this.redraw();
    });
    select(this.canvas).call(this.zoomer);
    onWidthChange(this.plot, (width) => {
      scene.width = Math.max(width, 1);
      this.zoomer.extent([[0, 0], [scene.width, 1]]).translateExtent([[0, -Infinity], [scene.width, Infinity]]);
      this.showTime(scene.from, scene.to);
    });
    this.element.addEventListener("scroll", this.redraw);
    addEventListener("resize", () => this.setRows(this.rows));
  }

  get duration(): number {
    return Math.max(this.scene.chart.duration, 1);
  }

  get rowsOnScreen(): number {
    return clamp(Math.floor((innerHeight - RESERVED_HEIGHT) / ROW_HEIGHT), 4, MOST_ROWS_ON_SCREEN);
  }

  setRows(rows: Row[]): void {
    this.rows = rows;
    // The scroll bar moves by ROW_HEIGHT for every row, whatever its height.
    const height = Math.min(topsOf(rows).at(-1)!, HEADER_HEIGHT + this.rowsOnScreen * ROW_HEIGHT);
    this.content.style.height = `${height + this.lastFirst * ROW_HEIGHT}px`;
    this.element.style.height = `${height}px`;
    this.redraw();
  }

  /** Counts the rows that fit into a share of the screen, from one row upwards or downwards. */
  private fitting(from: number, direction: number, share = 1): number {
    let [count, room] = [0, share * this.rowsOnScreen * ROW_HEIGHT];
    for (let row = this.rows[from]; row && heightOf(row) <= room; row = this.rows[from + direction * ++count]) room -= heightOf(row);
    return count;
  }

  /** The first row on the screen, when that is scrolled to the end. */
  private get lastFirst(): number {
    return this.rows.length - this.fitting(this.rows.length - 1, -1);
  }

  showTime(from: number, to: number): void {
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW), this.duration);
    const start = clamp(from, 0, this.duration - length);
    this.zoomer.transform(select(this.canvas), zoomIdentity.scale(this.duration / length).translate((-start / this.duration) * this.scene.width, 0));
  }

  /** Zooms about the cursor if that is in view. */
  scale(factor: number): void {
    const { from, to, cursor } = this.scene;
    const about = cursor && from <= cursor.at && cursor.at <= to ? cursor.at : (from + to) / 2;
    this.showTime(about - (about - from) / factor, about + (to - about) / factor);
  }

  /** Pans by a share of the time in view. */
  pan(share: number): void {
    const { from, to } = this.scene;
    this.showTime(from + share * (to - from), to + share * (to - from));
  }

  /** Pans and scrolls to the cursor, if it is out of view. */
  revealCursor(): void {
    const { from, to, cursor } = this.scene;
    if (cursor && (cursor.at < from || cursor.at > to)) this.pan((cursor.at - from) / (to - from) - 0.5);
    this.revealing = cursor?.row;
    this.redraw();
  }

  private draw(): void {
    const { scene, rowsOnScreen } = this;
    let first = Math.round(this.element.scrollTop / ROW_HEIGHT);
    const wanted = this.revealing ? this.rows.indexOf(this.revealing) : first;
    this.revealing = undefined;
    const end = first + this.fitting(first, 1);
    if (wanted < first || wanted >= end) {
      const above = wanted === first - 1 ? 0 : wanted === end ? this.fitting(wanted, -1) - 1 : Math.min(this.fitting(wanted - 1, -1, 0.5), this.fitting(wanted, -1) - 1);
      first = clamp(wanted - above, 0, this.lastFirst);
      this.element.scrollTop = first * ROW_HEIGHT;
    }
    scene.rows = this.rows.slice(first, first + this.fitting(first, 1));
    drawScene(canvasPainter(sizeCanvas(this.canvas, scene.width, topsOf(scene.rows).at(-1)!)), scene);
    this.range.textContent = interval(scene.from, scene.to);
    const state = [this.rows, first, rowsOnScreen, scene.width, scene.cursor && (scene.cursor.row ?? "path")];
    if (state.some((part, i) => part !== this.labelled[i])) {
      this.labelled = state;
      this.relabel();
    }
  }

  /** The labels are one stop for the Tab key, and the focus stays with the cursor's row. */
  private relabel(): void {
    const { rows, cursor } = this.scene;
    const hadFocus = this.labels.contains(document.activeElement);
    const labels = rows.map((row) => this.label(row));
    const marked = cursor?.row && labels[rows.indexOf(cursor.row)];
    const path = el("div", { className: "label path" }, !this.scene.chart.isDeadlocked && "critical path");
    (cursor && !cursor.row ? path : marked)?.classList.add("marked");
    (marked ?? labels[0])?.setAttribute("tabindex", "0");
    this.labels.replaceChildren(path, ...labels);
    if (hadFocus) (marked ?? this.canvas).focus({ preventScroll: true });
    const names = rows.map((row) => row.label);
    const rooms = labels.map((label) => {
      const { font, paddingLeft, paddingRight } = getComputedStyle(label);
      return { font, width: label.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight) };
    });
    rooms.forEach(({ font, width }, i) => {
      this.ruler.font = font;
      labels[i]!.textContent = shorten(names[i]!, names, (text) => this.ruler.measureText(text).width < width);
    });
  }

  private label(row: Row): HTMLElement {
    const lane = laneOf(row);
    const label = button(row.label, () => this.onLabel(row), lane
      ? { className: "label", title: nameOf(lane) }
      : { className: "label group", title: row.label, ariaExpanded: String(row.open) });
    label.tabIndex = -1;
    label.style.height = `${heightOf(row)}px`;
    label.style.setProperty("--depth", String(row.depth));
    return label;
  }
}
