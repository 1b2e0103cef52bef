import type { ChartData, Step } from "../data";
import type { Lane, Row, Span } from "./lanes";

export const ROW_HEIGHT = 22;
/** The axis and the critical path stay above the rows. */
export const HEADER_HEIGHT = 2 * ROW_HEIGHT + 6;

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

export const middle = ({ start, end }: { start: number; end: number }): number => (start + end) / 2;
