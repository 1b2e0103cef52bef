// These functions find and describe what is at a point of the Gantt chart.

import { PARTS } from "../data";
import { count, interval, percent, time } from "../format";
import { CONTENDED, KINDS, STALLED } from "../palette";
import { describeBuffer } from "./buffer";
import { type Lane, type Row, type Span, firstAfter, isKept, isStuck, laneOf, meanBins } from "./lanes";
import { HEADER_HEIGHT, type Point, ROW_HEIGHT, type Scene, topsOf } from "./scene";

/** Returns the item at a time, or else the nearest. */
function nearest<Item extends { start: number; end: number }>(items: Item[], at: number): Item | undefined {
  const next = firstAfter(items, at);
  const [before, after] = [items[next - 1], items[next]];
  return before && (!after || at - before.end < after.start - at) ? before : after;
}

const distance = (item: { start: number; end: number }, at: number): number => Math.max(item.start - at, at - item.end, 0);

/** Returns a point with the span or the step that is within a tolerance of its time. */
export function snap(scene: Scene, { row, at }: Point, tolerance: number): Point {
  const close = <Item extends { start: number; end: number }>(items: Item[]): Item | undefined => {
    const item = nearest(items, at);
    return item && distance(item, at) <= tolerance ? item : undefined;
  };
  if (!row) return { at, step: close(scene.steps) };
  const { spans = [], buffer } = laneOf(row) ?? {};
  // On a buffer's curve the point moves to a signal that is near, so that it reads the fill at which that was sent.
  const signal = buffer && spans[firstAfter(spans, at + tolerance)];
  return signal && Math.abs(signal.start - at) <= tolerance ? { row, at: signal.start, span: signal } : { row, at, span: close(spans) };
}

export function pointAt(scene: Scene, x: number, y: number): Point | undefined {
  const perPixel = (scene.to - scene.from) / scene.width;
  const row = scene.rows[topsOf(scene.rows).findLastIndex((top) => top <= y)];
  return row || (y > ROW_HEIGHT && y < HEADER_HEIGHT) ? snap(scene, { row, at: scene.from + x * perPixel }, 2 * perPixel) : undefined;
}

/**
 * Of the spans in a cause's lane that overlap a stall, returns the nearest to a time. It prefers those where contention starts.
 * Where the lane's spans were not kept, only one at that very time will do.
 */
export function causeOf(scene: Scene, stall: Span, cause: Lane, at: number): Span | undefined {
  const overlapping = cause.spans.slice(firstAfter(cause.spans, stall.start), firstAfter(cause.spans, stall.end) + 1)
    .filter((span) => span.start < stall.end && (isKept(scene.chart, cause, at) || distance(span, at) === 0));
  const contended = isStuck(scene.chart, stall) ? [] : overlapping.filter((span) => span.kind === CONTENDED);
  return nearest(contended.length > 0 ? contended : overlapping, at);
}

export const nameOf = (lane: Lane): string => (lane.to ? `${lane.name} (to ${lane.to})` : lane.name);

/** Returns the flag that would keep the spans of a time. */
export function windowFlag(from: number, to: number): string {
  return `--window ${interval(Math.max(from, 0), to).replace(" to ", "..").replaceAll(" ", "")}`;
}

function about(scene: Scene, { subject, block, start, end }: Pick<Span, "subject" | "start" | "end"> & { block?: number }, isEndless = false): string[] {
  return [scene.chart.subjects[subject] + (block ? `, block ${block}` : ""), isEndless ? `from ${time(start)}, for ever` : `from ${interval(start, end)} (${time(end - start)})`];
}

export function describe(scene: Scene, { row, at, span, step }: Point): string[] {
  if (step) {
    const parts = step.parts.flatMap((length, part) => (length > 0 ? `${PARTS[part]} ${time(length)}` : []));
    return [`critical path${row ? `, on ${row.label}` : ""}`, ...about(scene, step), parts.join(", ")];
  }
  const near = `near ${time(at, (scene.to - scene.from) / 100)}`;
  if (!row) return [scene.chart.isDeadlocked ? "A deadlocked run has no critical path." : `critical path, ${near}: idle`];
  const lane = laneOf(row);
  // The state with which the close view's window begins is known from its start.
  if (row.lanes[0]!.window && (!span || lane?.buffer) && !isKept(scene.chart, row.lanes[0]!, at)) {
    const reach = (scene.to - scene.from) / 100;
    return [`${row.label}, ${near}`, `the close view was not kept: run again with ${windowFlag(at - reach, at + reach)}`];
  }
  if (lane?.buffer) return describeBuffer(scene, lane.name, lane.buffer, at, span);
  if (lane && span) {
    const cause = scene.lanes.get(span.cause);
    const heldBy = span.kind === STALLED && cause !== lane ? `held up by ${cause ? nameOf(cause) : "a lane that was not kept"}` : [];
    const [subject, when] = about(scene, span, isStuck(scene.chart, span));
    const isCut = span.end === lane.window?.[1] && span.end < scene.chart.duration;
    return (lane.window ? [`${nameOf(lane)}: ${subject}`, isCut ? `from ${time(span.start)}; its end was not kept` : when!] : [`${nameOf(lane)}: ${KINDS[span.kind]!.name}`, subject!, when!]).concat(heldBy);
  }
  if (lane && isKept(scene.chart, lane, at)) return [`${nameOf(lane)}, ${near}: idle`];
  const summed = sharesAt(scene, row, at).flatMap((share, kind) => (share > 0 ? `${KINDS[kind]!.name} ${percent(share)}` : []));
  const bin = scene.chart.duration / scene.chart.bins;
  const rest = lane ? `its spans were not kept: run again with ${windowFlag(at - bin, at + bin)}` : count(row.lanes.length, "lane");
  return [`${lane ? nameOf(lane) : row.label}, ${near}`, ...summed, rest];
}

function sharesAt({ chart }: Scene, row: Row, at: number): number[] {
  const lanes = row.lanes.filter((lane) => !lane.buffer);
  if (lanes.every((lane) => isKept(chart, lane, at))) {
    const now = lanes.flatMap(({ spans }) => spans[firstAfter(spans, at)] ?? []).filter((span) => span.start <= at);
    return KINDS.map((_, kind) => now.filter((span) => span.kind === kind).length / lanes.length);
  }
  const bin = Math.floor((at / chart.duration) * chart.bins);
  return [...meanBins(chart, row).subarray(bin * KINDS.length, (bin + 1) * KINDS.length)];
}
