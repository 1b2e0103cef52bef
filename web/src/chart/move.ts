// These functions say where a key or a link moves the chart's cursor.

import { PARTS, type Place } from "../data";
import { clamp } from "../keys";
import { CONTENDED, STALLED } from "../palette";
import { nextTurn } from "./buffer";
import { snap } from "./inspect";
import { type Lane, type Row, type Span, firstAfter, isKept, laneOf } from "./lanes";
import { type Point, type Scene, middle } from "./scene";

/** Where there are no spans to visit, an arrow moves by this share of the time in view. */
const STRIDE = 1 / 50;

/** Returns the first wanted item after or before a time. `own` is the item at that time, which is passed over. */
function following<Item extends { start: number; end: number }>(items: Item[], at: number, own: Item | undefined, direction: number, isWanted: (item: Item) => boolean): Item | undefined {
  let i = firstAfter(items, own?.start ?? at) + (own || direction < 0 ? direction : 0);
  while (items[i] && !isWanted(items[i]!)) i += direction;
  return items[i];
}

/** Moves to the next span of the cursor's row that a search has found, or that is blocked. On a buffer's curve it moves to the next signal, peak or trough. */
export function along(scene: Scene, point: Point, direction: number, onlyBlocked = false): Point | undefined {
  const { row, at } = point;
  if (!row) {
    const step = following(scene.steps, at, point.step, direction, (s) => !onlyBlocked || s.parts[PARTS.indexOf("contention")]! > 0);
    return step && { at: middle(step), step };
  }
  const lane = laneOf(row);
  if (lane?.buffer) {
    const signals = lane.spans.filter((s) => !onlyBlocked || s.kind === STALLED);
    const turn = nextTurn(onlyBlocked ? { ...lane.buffer, levels: [] } : lane.buffer, signals, at, direction);
    return turn === undefined ? undefined : snap(scene, { row, at: turn }, 0);
  }
  const span = lane && following(lane.spans, at, point.span, direction, (s) => (!onlyBlocked || s.kind === STALLED) && (scene.matches?.(lane, s) ?? true));
  const stride = clamp(at + direction * STRIDE * (scene.to - scene.from), 0, scene.chart.duration);
  const hasSpansThere = lane !== undefined && (lane.window !== undefined || isKept(scene.chart, lane, stride));
  if (span && (onlyBlocked || hasSpansThere || direction * (middle(span) - stride) < 0)) return { row, at: middle(span), span };
  return onlyBlocked || hasSpansThere ? undefined : { row, at: stride };
}

/** Moves to the row above or below, at the same time. The critical path is above the first row. */
export function across(scene: Scene, rows: Row[], { row, at }: Point, by: number): Point {
  return snap(scene, { row: rows[clamp((row ? rows.indexOf(row) : -1) + by, -1, rows.length - 1)], at }, 0);
}

/** Returns the earliest wanted span of some lanes. */
export function earliest(lanes: Iterable<Lane>, isWanted: (lane: Lane, span: Span) => boolean): [Lane, Span] | undefined {
  let first: [Lane, Span] | undefined;
  for (const lane of lanes) {
    const span = lane.spans.find((s) => isWanted(lane, s));
    if (span && (!first || span.start < first[1].start)) first = [lane, span];
  }
  return first;
}

/** Returns the lanes of a port or a node. A host that only receives has none of its own, so it gets those that lead to it. */
export function lanesAt(all: Lane[], { name, isCable }: Place): Lane[] {
  const isOnNode = (lane: Lane): boolean => lane.groups.at(-1) === name;
  const choices = [(lane: Lane) => (isCable ? lane.port === name : isOnNode(lane) && !lane.port), isOnNode, (lane: Lane) => lane.port === name, (lane: Lane) => lane.to === name];
  return choices.map((isThere) => all.filter(isThere)).find((lanes) => lanes.length > 0) ?? [];
}

/** Returns the span that best explains why some lanes matter: the longest of contention, or else the longest of all. */
export function mostTelling(lanes: Lane[]): [Lane, Span?] {
  const isTrouble = (span: Span): number => Number(span.kind === CONTENDED || span.kind === STALLED);
  let best: [Lane, Span?] = [lanes[0]!];
  for (const lane of lanes) {
    for (const span of lane.spans) {
      const other = best[1];
      if (!other || (isTrouble(span) - isTrouble(other) || span.end - span.start - (other.end - other.start)) > 0) best = [lane, span];
    }
  }
  return best;
}
