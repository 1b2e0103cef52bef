import { PARTS } from "../data";
import { time } from "../format";
import { type Row, detailed, firstAfter, meanBins } from "./lanes";
import { CHARACTER_WIDTH, type Painter } from "../painter";
import { FADED, FAINT_FOREGROUND, FOREGROUND, type Fill, GRID_COLOUR, KINDS, PART_FILLS } from "../palette";
import { HEADER_HEIGHT, type Point, ROW_HEIGHT, type Scene, type TimedStep } from "./scene";

const INSET = 3;
const BAR_HEIGHT = ROW_HEIGHT - 2 * INSET;
/** The width in pixels of a column that sums the spans which are too narrow to draw. */
const COLUMN_WIDTH = 2;
/** A step's parts are totals. They are drawn in the order in which a packet usually meets them. */
const PART_ORDER = (["overhead", "contention", "transfer", "compute"] as const).map((part) => PARTS.indexOf(part));

/** A span that a search has not found is faded. */
const SPAN_FILLS = [...KINDS, FADED];

const xOf = (scene: Scene, t: number): number => ((t - scene.from) / (scene.to - scene.from)) * scene.width;

/** Returns the part of the picture's width that a time takes, in whole pixels and at least one. */
function extent(scene: Scene, start: number, end: number): [x: number, width: number] {
  const x = Math.max(Math.round(xOf(scene, start)), 0);
  return [x, Math.max(Math.min(Math.round(xOf(scene, end)), scene.width) - x, 1)];
}

export function drawScene(p: Painter, scene: Scene): void {
  drawAxis(p, scene);
  if (!scene.chart.isDeadlocked) drawPath(p, scene);
  scene.rows.forEach((row, i) => {
    const y = HEADER_HEIGHT + i * ROW_HEIGHT;
    p.box(0, y + ROW_HEIGHT - 0.5, scene.width, 0.5, GRID_COLOUR);
    if (!row.open || row.children.length === 0) drawRow(p, scene, row, y + INSET);
  });
  if (scene.highlight) drawHighlight(p, scene);
  if (scene.cursor) drawCursor(p, scene, scene.cursor);
}

function drawAxis(p: Painter, scene: Scene): void {
  const labelWidth = time(scene.to, (scene.to - scene.from) / 100).length * CHARACTER_WIDTH + 24;
  const rough = ((scene.to - scene.from) * labelWidth) / scene.width;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].find((n) => n * decade >= rough)! * decade, 1);
  for (let i = Math.ceil(scene.from / step); i * step <= scene.to; i++) {
    const x = xOf(scene, i * step);
    const label = time(i * step, step);
    p.box(x, 4, 1, HEADER_HEIGHT + scene.rows.length * ROW_HEIGHT - 4, GRID_COLOUR);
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

function drawSpans(p: Painter, scene: Scene, row: Row, y: number, from: number, to: number): void {
  const columns = new Columns(scene);
  for (const lane of row.lanes) {
    const { spans } = lane;
    const first = firstAfter(spans, from);
    const fewEnough = row.lanes.length === 1 && firstAfter(spans, to) - first < scene.width / 3;
    for (let i = first; i < spans.length && spans[i]!.start < to; i++) {
      const span = spans[i]!;
      const fill = scene.matches?.(lane, span) === false ? SPAN_FILLS.indexOf(FADED) : span.kind;
      if (fewEnough) bar(p, scene, span.start, span.end, y, SPAN_FILLS[fill]!, labelsOf(scene, span));
      else columns.add(span.start, span.end, fill, 1 / row.lanes.length);
    }
  }
  columns.draw(p, y, SPAN_FILLS);
}

/** Fades every row except where a step of the critical path is on it. A message counts as on its sender's link. */
function drawHighlight(p: Painter, scene: Scene): void {
  const steps = [...visibleSteps(scene)];
  scene.rows.forEach((row, i) => {
    const y = HEADER_HEIGHT + i * ROW_HEIGHT;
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
    p.box(clear, y, scene.width - clear, ROW_HEIGHT - 1, "rgba(255,255,255,0.8)");
  });
}

/** Outlines the cursor's span or step, or else marks its time. */
function drawCursor(p: Painter, scene: Scene, { row, at, span, step }: Point): void {
  const { start, end } = span ?? step ?? { start: at, end: at };
  if (end < scene.from || start > scene.to || (row && !scene.rows.includes(row))) return;
  const [x, width] = extent(scene, start, end);
  p.outline(x - 1, (row ? HEADER_HEIGHT + scene.rows.indexOf(row) * ROW_HEIGHT : ROW_HEIGHT) + 1, width + 2, ROW_HEIGHT - 2, FOREGROUND);
}
