// These functions find and describe what is under the pointer in the Gantt chart.

import { PARTS } from "./data";
import { HEADER_HEIGHT, ROW_HEIGHT, type Scene } from "./draw";
import { percent, time } from "./format";
import { type Lane, type Row, type Span, firstAfter, meanBins } from "./lanes";
import { CONTENDED, KINDS, STALLED } from "./palette";

/** Returns the item at a time, or else one within a tolerance of that time. */
function near<Item extends { start: number; end: number }>(items: Item[], at: number, tolerance: number): Item | undefined {
  const next = firstAfter(items, at);
  return [items[next], items[next - 1]].find((item) => item && item.start - tolerance <= at && at <= item.end + tolerance);
}

const toleranceOf = (scene: Scene): number => (2 * (scene.to - scene.from)) / scene.width;

export function hitTest(scene: Scene, x: number, y: number): { at: number; row?: Row; span?: Span } {
  const at = scene.from + (x / scene.width) * (scene.to - scene.from);
  const row = scene.rows[Math.floor((y - HEADER_HEIGHT) / ROW_HEIGHT)];
  return { at, row, span: row?.children.length === 0 ? near(row.lanes[0]!.spans, at, toleranceOf(scene)) : undefined };
}

/** Of the spans in a cause's lane that overlap a stall, returns the nearest to a time. It prefers those where contention starts. */
export function causeOf(stall: Span, cause: Lane, at: number): Span | undefined {
  const overlapping = cause.spans.slice(Math.max(firstAfter(cause.spans, stall.start) - 1, 0), firstAfter(cause.spans, stall.end) + 1);
  const distance = (span: Span): number => Math.max(span.start - at, at - span.end, 0);
  const contended = overlapping.filter((span) => span.kind === CONTENDED);
  return (contended.length > 0 ? contended : overlapping).toSorted((a, b) => distance(a) - distance(b))[0];
}

export const nameOf = (lane: Lane): string => (lane.to ? `${lane.name} (to ${lane.to})` : lane.name);

function during(start: number, end: number): string {
  return `${time(end - start)}, from ${time(start, (end - start) / 100)}`;
}

export function describeSpan(scene: Scene, lane: Lane, span: Span): string[] {
  return [`${nameOf(lane)}: ${KINDS[span.kind]!.name}`, scene.chart.subjects[span.subject]!, during(span.start, span.end)];
}

export function describePoint(scene: Scene, lanes: Map<number, Lane>, x: number, y: number): string[] {
  const { at, row, span } = hitTest(scene, x, y);
  if (y > ROW_HEIGHT && y < HEADER_HEIGHT) {
    const step = near(scene.steps, at, toleranceOf(scene));
    if (!step) return ["critical path: idle"];
    const parts = step.parts.flatMap((length, part) => (length > 0 ? `${PARTS[part]} ${time(length)}` : []));
    return [`critical path: ${scene.chart.subjects[step.subject]}`, during(step.start, step.end), parts.join(", ")];
  }
  if (row && span) {
    const cause = span.kind === STALLED ? lanes.get(span.cause) : undefined;
    return describeSpan(scene, row.lanes[0]!, span).concat(cause ? `held up by ${nameOf(cause)}: click to go there` : []);
  }
  if (!row || (row.open && row.children.length > 0)) return [];
  const bin = Math.floor((at / scene.chart.duration) * scene.chart.bins);
  const shares = [...meanBins(scene.chart, row).subarray(bin * KINDS.length, (bin + 1) * KINDS.length)];
  const summed = shares.flatMap((share, kind) => (share > 0 ? `${KINDS[kind]!.name} ${percent(share)}` : []));
  return [`${row.label}, near ${time(at)}`, ...summed].concat(row.children.length > 0 ? `${row.lanes.length} lanes: click to unfold` : []);
}
