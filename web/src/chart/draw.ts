import { PARTS } from "../data";
import { time } from "../format";
import { drawBuffer } from "./buffer";
import { type Row, detailed, firstAfter, laneOf, meanBins } from "./lanes";
import { CHARACTER_WIDTH, type Painter } from "../painter";
import { FADED, FAINT_FOREGROUND, FOREGROUND, type Fill, GRID_COLOUR, KINDS, NOT_KEPT_COLOUR, PART_FILLS, UNCOLOURED } from "../palette";
import { type Point, ROW_HEIGHT, type Scene, type TimedStep, extent, heightOf, topsOf, xOf } from "./scene";

const INSET = 3;
const BAR_HEIGHT = ROW_HEIGHT - 2 * INSET;
/** The width in pixels of a column that sums the spans which are too narrow to draw. */
const COLUMN_WIDTH = 2;
/** A step's parts are totals. They are drawn in the order in which a packet usually meets them. */
const PART_ORDER = (["overhead", "contention", "transfer", "compute"] as const).map((part) => PARTS.indexOf(part));

/** A span that a search has not found is faded. */
const SPAN_FILLS = [...KINDS, UNCOLOURED, FADED];

export function drawScene(p: Painter, scene: Scene): void {
  drawAxis(p, scene);
  if (!scene.chart.isDeadlocked) drawPath(p, scene);
  const tops = topsOf(scene.rows);
  scene.rows.forEach((row, i) => {
    p.box(0, tops[i + 1]! - 0.5, scene.width, 0.5, GRID_COLOUR);
    if (row.open && row.children.length > 0) return;
    const window = row.lanes[0]!.window;
    if (window) drawCloseRow(p, scene, row, tops[i]! + INSET, window);
    else drawRow(p, scene, row, tops[i]! + INSET);
  });
  if (scene.highlight) drawHighlight(p, scene);
  if (scene.cursor) drawCursor(p, scene, scene.cursor);
}

function drawAxis(p: Painter, scene: Scene): void {
  const labelWidth = time(scene.to, (scene.to - scene.from) / 100).length * CHARACTER_WIDTH + 24;
  const rough = ((scene.to - scene.from) * labelWidth) / scene.width;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].find((n) => n * decade >= rough)! * decade, 1);
  const bottom = topsOf(scene.rows).at(-1)!;
  for (let i = Math.ceil(scene.from / step); i * step <= scene.to; i++) {
    const x = xOf(scene, i * step);
    const label = time(i * step, step);
    p.box(x, 4, 1, bottom - 4, GRID_COLOUR);
    if (x + label.length * CHARACTER_WIDTH < scene.width) p.text(x + 4, ROW_HEIGHT / 2, label, FAINT_FOREGROUND);
  }
}

/** Returns the texts that a bar may carry, longest first. */
function labelsOf(scene: Scene, { subject, block }: { subject: number; block?: number }): string[] {
  const text = scene.chart.subjects[subject]!;
  return block ? [`${text}, block ${block}`, `block ${block}`] : [text];
}

function bar(p: Painter, scene: Scene, start: number, end: number, y: number, fill: Fill, labels: string[] = []): void {
  const [x, width] = extent(scene, start, end);
  // A hairline separates a wide bar from the next.
  p.box(x, y, width > 6 ? width - 1 : width, BAR_HEIGHT, fill);
  const label = labels.find((text) => width > text.length * CHARACTER_WIDTH + 10);
  if (label) {
    p.box(x + 2, y + 1, label.length * CHARACTER_WIDTH + 4, BAR_HEIGHT - 2, fill.colour);
    p.text(x + 5, y + BAR_HEIGHT / 2 + 0.5, label, fill.textColour);
  }
}

function* visibleSteps(scene: Scene): Generator<TimedStep> {
  for (let i = firstAfter(scene.steps, scene.from); i < scene.steps.length && scene.steps[i]!.start < scene.to; i++) {
    yield scene.steps[i]!;
  }
}

function drawPath(p: Painter, scene: Scene): void {
  const y = ROW_HEIGHT + INSET;
  bar(p, scene, scene.from, scene.to, y, PART_FILLS[PARTS.indexOf("idle")]!);
  const columns = new Columns(scene);
  const steps = [...visibleSteps(scene)];
  for (const step of steps) {
    let start = step.start;
    for (const part of PART_ORDER) {
      const end = start + step.parts[part]!;
      if (steps.length > scene.width / 4) columns.add(start, end, part, 1);
      else if (end > Math.max(start, scene.from) && start < scene.to) bar(p, scene, start, end, y, PART_FILLS[part]!, labelsOf(scene, step));
      start = end;
    }
  }
  columns.draw(p, y, PART_FILLS);
}

/** Columns sums the time that each kind takes in each narrow column, and stacks the shares. */
class Columns {
  private readonly count: number;
  private readonly shares: Float32Array;

  constructor(private readonly scene: Scene) {
    this.count = Math.ceil(scene.width / COLUMN_WIDTH);
    this.shares = new Float32Array(this.count * SPAN_FILLS.length);
  }

  add(start: number, end: number, kind: number, weight: number): void {
    const from = Math.max(xOf(this.scene, start) / COLUMN_WIDTH, 0);
    const to = Math.min(xOf(this.scene, end) / COLUMN_WIDTH, this.count);
    for (let column = Math.floor(from); column < to; column++) {
      this.shares[kind * this.count + column]! += weight * (Math.min(to, column + 1) - Math.max(from, column));
    }
  }

  draw(p: Painter, y: number, fills: Fill[]): void {
    const used = new Uint8Array(this.count);
    fills.forEach((fill, kind) => {
      let [from, base, height] = [0, 0, 0];
      for (let column = 0; column <= this.count; column++) {
        const share = column < this.count ? this.shares[kind * this.count + column]! : 0;
        const below = used[column] ?? 0;
        const own = share < 0.002 ? 0 : Math.min(Math.max(Math.round(share * BAR_HEIGHT), 1), BAR_HEIGHT + INSET - below);
        if (own !== height || below !== base) {
          if (height > 0) p.box(from * COLUMN_WIDTH, y + BAR_HEIGHT - base - height, (column - from) * COLUMN_WIDTH, height, fill);
          [from, base, height] = [column, below, own];
        }
        used[column] = below + own;
      }
    });
  }
}

function drawRow(p: Painter, scene: Scene, row: Row, y: number): void {
  const ranges = detailed(scene.chart, row);
  if (ranges.some(([from, to]) => from <= scene.from + 1 && scene.to - 1 <= to)) {
    drawSpans(p, scene, row, y, scene.from, scene.to);
    return;
  }
  const bins = meanBins(scene.chart, row);
  const binTime = scene.chart.duration / scene.chart.bins;
  const columns = new Columns(scene);
  for (let bin = Math.max(Math.floor(scene.from / binTime), 0); bin < scene.chart.bins && bin * binTime < scene.to; bin++) {
    KINDS.forEach((_, kind) => columns.add(bin * binTime, (bin + 1) * binTime, kind, bins[bin * KINDS.length + kind]!));
  }
  columns.draw(p, y, KINDS);
  for (const [from, to] of ranges) {
    const [x, width] = extent(scene, from, to);
    if (width > 40 && to > scene.from && from < scene.to) {
      p.box(x, y - INSET, width, BAR_HEIGHT + INSET, "#fff");
      drawSpans(p, scene, row, y, Math.max(from, scene.from), Math.min(to, scene.to));
    }
  }
}

/** The close view has no bins, so outside its window it says that nothing was kept. */
function drawCloseRow(p: Painter, scene: Scene, row: Row, y: number, [first, last]: [number, number]): void {
  const [from, to] = [Math.max(first, scene.from), Math.min(last, scene.to)];
  const lane = laneOf(row);
  if (from < to && lane?.buffer) drawBuffer(p, scene, lane.buffer, lane.spans, y, heightOf(row) - 2 * INSET, from, to);
  else if (from < to) drawSpans(p, scene, row, y, from, to);
  for (const [start, end] of [[scene.from, Math.min(first, scene.to)], [Math.max(last, scene.from), scene.to]] as const) {
    const [x, width] = extent(scene, start, end);
    if (start < end) p.box(x, y, width, heightOf(row) - 2 * INSET, NOT_KEPT_COLOUR);
    if (start < end && width > 70) p.text(x + 5, y + BAR_HEIGHT / 2, "not kept", FAINT_FOREGROUND);
  }
}

function drawSpans(p: Painter, scene: Scene, row: Row, y: number, from: number, to: number): void {
  const columns = new Columns(scene);
  const count = row.lanes.filter((lane) => !lane.buffer).length;
  for (const lane of row.lanes) {
    const { spans } = lane;
    const first = firstAfter(spans, from);
    const fewEnough = row.lanes.length === 1 && firstAfter(spans, to) - first < scene.width / 3;
    for (let i = first; i < spans.length && spans[i]!.start < to; i++) {
      const span = spans[i]!;
      const fill = scene.matches?.(lane, span) === false ? SPAN_FILLS.indexOf(FADED) : span.kind;
      if (fewEnough) bar(p, scene, span.start, span.end, y, SPAN_FILLS[fill]!, labelsOf(scene, span));
      else if (!lane.buffer) columns.add(span.start, span.end, fill, 1 / count);
    }
  }
  columns.draw(p, y, SPAN_FILLS);
}

/** Fades every row except where a step of the critical path is on it. A message counts as on its sender's link. */
function drawHighlight(p: Painter, scene: Scene): void {
  const steps = [...visibleSteps(scene)];
  const tops = topsOf(scene.rows);
  scene.rows.forEach((row, i) => {
    const y = tops[i]!;
    const ids = new Set(row.open && row.children.length > 0 ? [] : row.lanes.map((lane) => lane.id));
    let clear = 0;
    for (const step of steps.filter(({ lane }) => ids.has(lane))) {
      const [x, width] = extent(scene, step.start, step.end);
      if (x > clear) p.box(clear, y, x - clear, ROW_HEIGHT - 1, "rgba(255,255,255,0.8)");
      if (x + width > clear) {
        p.box(x, y + 1, width, 2, FOREGROUND);
        p.box(x, y + ROW_HEIGHT - INSET, width, 2, FOREGROUND);
        clear = x + width;
      }
    }
    p.box(clear, y, scene.width - clear, heightOf(row) - 1, "rgba(255,255,255,0.8)");
  });
}

/** Outlines the cursor's span or step, or else marks its time, as it always does on a buffer's curve. */
function drawCursor(p: Painter, scene: Scene, { row, at, span, step }: Point): void {
  const { start, end } = (row && laneOf(row)?.buffer ? undefined : span) ?? step ?? { start: at, end: at };
  if (end < scene.from || start > scene.to || (row && !scene.rows.includes(row))) return;
  const [x, width] = extent(scene, start, end);
  p.outline(x - 1, (row ? topsOf(scene.rows)[scene.rows.indexOf(row)]! : ROW_HEIGHT) + 1, width + 2, (row ? heightOf(row) : ROW_HEIGHT) - 2, FOREGROUND);
}
