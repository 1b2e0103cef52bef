import type { ChartData, LaneData } from "../data";
import { KINDS, STALLED } from "../palette";
import { type Buffer, readBuffer } from "./buffer";

const CLOSE_VIEW = "close view";

export interface Span {
  start: number;
  end: number;
  kind: number;
  subject: number;
  cause: number;
  /** A pipeline's blocks count from 1. It is 0 elsewhere. */
  block: number;
}

export interface Lane extends Omit<LaneData, "spans" | "bins" | "buffer"> {
  spans: Span[];
  /** The share, out of 255, of each bin that each kind takes. It is empty unless the run is aggregated. */
  bins: Uint8Array;
  /** Only a lane of the close view has a window of its own: the time that was kept of it. Its spans are states, or a buffer's signals. */
  window?: [number, number];
  buffer?: Buffer;
}

/** A row shows one lane, or folds the rows beneath it. */
export interface Row {
  label: string;
  depth: number;
  lanes: Lane[];
  children: Row[];
  parent?: Row;
  open: boolean;
  meanBins?: Float32Array;
}

export function readLane(data: LaneData): Lane {
  const numbers = data.spans ?? [];
  const spans: Span[] = [];
  for (let i = 0, end = 0; i < numbers.length; i += 6) {
    const start = end + numbers[i]!;
    end = start + numbers[i + 1]!;
    spans.push({ start, end, kind: numbers[i + 2]!, subject: numbers[i + 3]!, cause: numbers[i + 4]!, block: numbers[i + 5]! });
  }
  const text = atob(data.bins ?? "");
  const bins = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bins[i] = text.charCodeAt(i);
  return { ...data, spans, bins, buffer: data.buffer && readBuffer(data.buffer) };
}

export const readCloseLanes = ({ close }: ChartData): Lane[] =>
  close?.lanes.map((data) => ({ ...readLane(data), groups: [CLOSE_VIEW, ...data.groups], window: close.window })) ?? [];

/** Returns the index of the first item that ends after a time. */
export function firstAfter(items: { end: number }[], time: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle]!.end <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Returns the times in which all of a row's spans were kept. */
export function detailed(chart: ChartData, row: Row): [number, number][] {
  return [chart.window, [0, row.lanes.length === 1 ? (row.lanes[0]!.until ?? 0) : 0]];
}

export function isKept(chart: ChartData, lane: Lane, at: number): boolean {
  const [from, to] = lane.window ?? chart.window;
  return (from <= at && at <= to) || at < (lane.until ?? 0);
}

export const isStuck = (chart: ChartData, span: Span): boolean => Boolean(chart.isDeadlocked) && span.kind === STALLED && span.end === chart.duration;

/** Returns a row's lane, unless the row is a group. */
export const laneOf = (row: Row): Lane | undefined => (row.children.length === 0 ? row.lanes[0] : undefined);

export function meanBins(chart: ChartData, row: Row): Float32Array {
  if (!row.meanBins) {
    const mean = new Float32Array(chart.bins * KINDS.length);
    const weight = 1 / 255 / row.lanes.length;
    for (const { bins } of row.lanes) {
      for (let i = 0; i < bins.length; i++) mean[i]! += bins[i]! * weight;
    }
    row.meanBins = mean;
  }
  return row.meanBins;
}

export const laneRow = (lane: Lane, parent?: Row): Row => ({
  label: lane.name, depth: parent ? parent.depth + 1 : 0, lanes: [lane], children: [], parent, open: false,
});

const MOST_KERNEL_ROWS = 65;

/** Rows holds the rows of a chart, as a tree that folds by module and by host. */
export class Rows {
  private readonly roots: Row[] = [];
  private readonly ofLane = new Map<number, Row>();

  constructor(lanes: Lane[], pinnedLabel: string, pinned: Lane[], mostRows: number) {
    const groups = new Map<string, Row>();
    for (const lane of lanes) {
      let parent: Row | undefined;
      lane.groups.forEach((label, depth) => {
        const key = JSON.stringify(lane.groups.slice(0, depth + 1));
        if (!groups.has(key)) {
          groups.set(key, { label, depth, lanes: [], children: [], parent, open: false });
          (parent?.children ?? this.roots).push(groups.get(key)!);
        }
        parent = groups.get(key)!;
        parent.lanes.push(lane);
      });
      this.ofLane.set(lane.id, this.place(lane, parent!));
    }
    for (const node of groups.values()) this.collapseIfSingle(node);
    // The close view has its own allowance, so that the other rows are the same at every level.
    const [streams, others] = [true, false].map((is) => this.roots.filter((row) => Boolean(row.lanes[0]!.isStream) === is)) as [Row[], Row[]];
    // Where there are GPUs, their kernels are what a reader looks for, and then their other streams.
    this.openLevels(streams.slice(0, 1), MOST_KERNEL_ROWS);
    this.openLevels(streams, mostRows);
    for (const isClose of [false, true]) this.openLevels(others.filter((row) => Boolean(row.lanes[0]!.window) === isClose), streams.length > 0 ? 0 : mostRows);
    const shown = new Set(this.visible().map(laneOf));
    if (pinned.length > 0 && lanes.some((lane) => !lane.window && !shown.has(lane))) {
      const top: Row = { label: pinnedLabel, depth: 0, lanes: pinned, children: [], open: true };
      for (const lane of pinned) this.place(lane, top);
      this.roots.splice(streams.length, 0, top);
    }
  }

  private place(lane: Lane, parent: Row): Row {
    const row = laneRow(lane, parent);
    parent.children.push(row);
    return row;
  }

  /** A node that has only one lane is shown as that lane's row. */
  private collapseIfSingle(node: Row): void {
    const only = node.children[0]!;
    if (node.children.length === 1 && only.children.length === 0 && node.label === only.lanes[0]!.groups.at(-1)) {
      Object.assign(node, { label: only.label, children: [] });
      this.ofLane.set(only.lanes[0]!.id, node);
    }
  }

  /** Unfolds level after level, for as long as the rows fit. */
  private openLevels(roots: Row[], mostRows: number): void {
    let shown = roots.length;
    for (let level = roots; level.length > 0; ) {
      const next = level.flatMap((row) => row.children);
      shown += next.length;
      if (shown > mostRows) return;
      for (const row of level) row.open = true;
      level = next;
    }
  }

  setAll(open: boolean, rows = this.roots): void {
    for (const row of rows) {
      row.open = open;
      this.setAll(open, row.children);
    }
  }

  /** Unfolds whatever hides a lane, and returns its row. */
  reveal(id: number): Row | undefined {
    const row = this.ofLane.get(id);
    for (let parent = row?.parent; parent; parent = parent.parent) parent.open = true;
    return row;
  }

  /** Lists the rows that are not folded away. */
  visible(): Row[] {
    const list = (rows: Row[]): Row[] => rows.flatMap((row) => (row.open ? [row].concat(list(row.children)) : row));
    return list(this.roots);
  }
}
