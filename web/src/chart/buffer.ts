// These functions draw and read a buffer of the close view: its fill against its marks, and its STOPs and GOs.

import type { BufferData } from "../data";
import { bytes, time } from "../format";
import { CHARACTER_WIDTH, type Painter } from "../painter";
import { BUFFER_FILL, FAINT_FOREGROUND, FOREGROUND, KINDS, STALLED, STOP_TINT } from "../palette";
import { type Span, firstAfter } from "./lanes";
import { type Scene, extent, xOf } from "./scene";

/** A buffer holds so many bytes from one time to another. */
interface Level {
  start: number;
  end: number;
  bytes: number;
}

export interface Buffer extends Omit<BufferData, "fill"> {
  levels: Level[];
}

export function readBuffer({ fill, ...rest }: BufferData): Buffer {
  const levels: Level[] = [{ start: 0, end: Infinity, bytes: 0 }];
  for (let i = 0; i < fill.length; i += 2) {
    const last = levels.at(-1)!;
    last.end = last.start + fill[i]!;
    levels.push({ start: last.end, end: Infinity, bytes: fill[i + 1]! });
  }
  return { ...rest, levels };
}

/** Returns the time of the next signal, peak or trough, after or before a time. */
export function nextTurn({ levels }: Buffer, signals: Span[], at: number, direction: number): number | undefined {
  const isTurn = (level: Level, i: number): boolean =>
    i > 0 && (i === levels.length - 1 || (level.bytes - levels[i - 1]!.bytes) * (levels[i + 1]!.bytes - level.bytes) < 0);
  const beyond = [...signals, ...levels.filter(isTurn)].map(({ start }) => direction * start).filter((start) => start > direction * at);
  return beyond.length > 0 ? direction * beyond.reduce((a, b) => Math.min(a, b)) : undefined;
}

export function describeBuffer(scene: Scene, name: string, buffer: Buffer, at: number, signal?: Span): string[] {
  const { levels, size, stopAt, goAt, sender, latency } = buffer;
  const level = levels[firstAfter(levels, at)]!;
  const lines = [`${name}: ${bytes(level.bytes)} of ${bytes(size)} at ${time(at, level.start === at ? 1 : (scene.to - scene.from) / 1000)}`];
  if (signal) lines.push(`${scene.chart.subjects[signal.subject]} sent at ${time(signal.start, 1)}, which reaches ${sender} at ${time(signal.start + latency, 1)}`);
  return [...lines, stopAt > 0 ? `marks: STOP at ${bytes(stopAt)}, GO at ${bytes(goAt)}` : `${sender} sends against credits`];
}

/** Draws a buffer from one time to another, in a box whose top is its size. */
export function drawBuffer(p: Painter, scene: Scene, buffer: Buffer, signals: Span[], top: number, height: number, from: number, to: number): void {
  const yOf = (level: number): number => top + height - Math.ceil((height * level) / buffer.size);
  const [left, width] = extent(scene, from, to);
  const shown = signals.slice(firstAfter(signals, from), firstAfter(signals, to) + 1).filter(({ start }) => start < to);
  let tinted = 0;
  for (const { start, end } of shown.filter(({ kind }) => kind === STALLED)) {
    const [x, length] = extent(scene, Math.max(start, from), end);
    if (x + length > tinted) p.box(x, top, length, height, STOP_TINT);
    tinted = x + length;
  }
  const peaks = peaksOf(scene, buffer.levels, from, to);
  for (let x = 0, next = 1; x < peaks.length; x = next++) {
    while (peaks[next] === peaks[x]) next++;
    if (peaks[x]! === 0) continue;
    const y = yOf(peaks[x]!);
    p.box(x, y, next - x, top + height - y, BUFFER_FILL);
    p.box(x, y, next - x, 1.5, FOREGROUND);
  }
  const marks: [string, number, string][] = [["size", buffer.size, FAINT_FOREGROUND]];
  if (buffer.stopAt > 0) marks.push(["STOP", buffer.stopAt, KINDS[STALLED]!.colour], ["GO", buffer.goAt, FOREGROUND]);
  for (const [, level, colour] of marks) p.box(left, yOf(level), width, 0.6, colour);
  const key = marks.map(([name, level]) => `${name} ${bytes(level)}`).join(", ");
  const keyLeft = left + width - key.length * CHARACTER_WIDTH;
  drawSignals(p, scene, shown.filter(({ start }) => start >= from), top, height);
  // Where the curve is short, the key would hide it.
  if (keyLeft < left + width / 2) return;
  p.box(keyLeft - 4, top + height - 14, left + width - keyLeft + 4, 14, "rgba(255,255,255,0.85)");
  p.text(keyLeft, top + height - 7, key, FOREGROUND);
}

/** Returns the highest fill in each column of pixels, so that no peak is lost however far the chart is zoomed out. */
function peaksOf(scene: Scene, levels: Level[], from: number, to: number): Float64Array {
  const peaks = new Float64Array(Math.ceil(scene.width));
  for (let i = firstAfter(levels, from); i < levels.length && levels[i]!.start < to; i++) {
    const level = levels[i]!;
    const [x, width] = extent(scene, Math.max(level.start, from), Math.min(level.end, to));
    for (let column = x; column < Math.min(x + width, peaks.length); column++) peaks[column] = Math.max(peaks[column]!, level.bytes);
  }
  return peaks;
}

/** A signal is an upright line, with its name where that fits. Signals too close to tell apart are a red strip at the top, which leaves the curve in view. */
function drawSignals(p: Painter, scene: Scene, signals: Span[], top: number, height: number): void {
  let drawn = -1;
  signals.forEach((signal, i) => {
    const x = Math.round(xOf(scene, signal.start));
    if (x === drawn) return;
    const room = xOf(scene, signals[i + 1]?.start ?? scene.to) - x;
    const colour = signal.kind === STALLED ? KINDS[STALLED]!.colour : FOREGROUND;
    const name = scene.chart.subjects[signal.subject]!;
    if (room < 4) p.box(x, top, 1.5, 4, KINDS[STALLED]!.colour);
    else p.box(x, top, 1.5, height, colour);
    if (room > name.length * CHARACTER_WIDTH + 10) p.text(x + 4, top + height - 7, name, colour);
    drawn = x;
  });
}
