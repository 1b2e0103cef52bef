import type { ChartData, Step } from "../data";
import type { Lane, Row, Span } from "./lanes";

export const ROW_HEIGHT = 22;
/** The axis and the critical path stay above the rows. */
export const HEADER_HEIGHT = 2 * ROW_HEIGHT + 6;

/** A buffer's row is taller, to have room for a curve. */
export const heightOf = (row: Row): number => (row.children.length === 0 && row.lanes[0]?.buffer ? 2.5 * ROW_HEIGHT : ROW_HEIGHT);

/** Returns the top of each row, and then the bottom of the last. */
export function topsOf(rows: Row[]): number[] {
  const tops = [HEADER_HEIGHT];
  for (const row of rows) tops.push(tops.at(-1)! + heightOf(row));
  return tops;
}

export type TimedStep = Step & { end: number };

/** A point is a time in a row, or on the critical path if it has no row. */
export interface Point {
  row?: Row;
  at: number;
  span?: Span;
  step?: TimedStep;
}

/** A scene is what the chart shows now. */
export interface Scene {
  chart: ChartData;
  lanes: Map<number, Lane>;
  steps: TimedStep[];
  /** The rows on the screen. */
  rows: Row[];
  from: number;
  to: number;
  width: number;
  highlight: boolean;
  /** The point that was chosen last, by a click, a key or a link. */
  cursor?: Point;
  /** Set during a search. */
  matches?: (lane: Lane, span: Span) => boolean;
}

export const xOf = (scene: Scene, t: number): number => ((t - scene.from) / (scene.to - scene.from)) * scene.width;

/** Returns the part of the picture's width that a time takes, in whole pixels and at least one. */
export function extent(scene: Scene, start: number, end: number): [x: number, width: number] {
  const x = Math.max(Math.round(xOf(scene, start)), 0);
  return [x, Math.max(Math.min(Math.round(xOf(scene, end)), scene.width) - x, 1)];
}

export const middle = ({ start, end }: { start: number; end: number }): number => (start + end) / 2;
