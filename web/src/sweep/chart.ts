import uPlot from "uplot";
import { addTooltip, el, onWidthChange, styled } from "../dom";
import { CHARACTER_WIDTH, canvasPainter } from "../painter";
import type { Fill } from "../palette";
import { AXIS } from "../plots";
import type { Axis } from "./axis";
import { addCursor } from "./cursor";
import { most } from "./sweep";

export interface Mark {
  x: number;
  y: number;
  /** The ends of a whisker. */
  range?: [number, number];
  /** Marks a doubtful value. A cell gets a red corner instead. */
  isHollow?: boolean;
  /** Fills the mark's slot, as in a heat map. */
  cell?: { fill: Fill | string; text: string; textColour: string };
  describe?: () => string[];
  choose?: () => void;
}

export interface Series {
  colour: string;
  marks: Mark[];
  /** The dashes of a line through the marks, which breaks at one whose y is NaN. */
  line?: number[];
  width?: number;
}

export const referenceLine = (marks: Mark[]): Series => ({ colour: "#c5ccd6", line: [], width: 4, marks });

export const FAILURE_COLOUR = "#d92b2b";
const HEIGHT = 300;
const HOVER_RADIUS = 24;
const LONGEST_TICK = 16;
const FONT = "12px system-ui, sans-serif";

const isPlaced = (mark: Mark | undefined): boolean => mark !== undefined && !Number.isNaN(mark.x + mark.y);
const shorten = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const widthOf = (text: string): number => (Math.min(text.length, LONGEST_TICK) + 1) * (CHARACTER_WIDTH + 0.6);

/** Keeps the ticks that have room in `length` pixels. */
function plotAxis(axis: Axis, length: number, size: number, room: (text: string) => number, hasGrid: boolean): uPlot.Axis {
  let free = -Infinity;
  const ticks = axis.ticks.filter(({ at, text }) => {
    if (at * length - room(text) / 2 < free) return false;
    free = at * length + room(text) / 2;
    return true;
  });
  return {
    ...AXIS, size, space: 1, font: FONT, labelFont: FONT, labelSize: 18, label: shorten(axis.label, Math.floor(length / CHARACTER_WIDTH)), grid: { ...AXIS.grid, show: hasGrid },
    splits: () => ticks.map(({ at }) => at), values: () => ticks.map(({ text }) => shorten(text, LONGEST_TICK)),
  };
}

/** uPlot only lays out the axes. The marks are drawn here, since uPlot needs all series to share their x values. */
export function chart(x: Axis, y: Axis, series: Series[]): HTMLElement {
  const frame = styled(el("div", { className: "frame chart", ariaLabel: `${y.label} against ${x.label}` }), { height: `${HEIGHT}px` });
  const targets = series.flatMap(({ marks }) => marks.filter((mark) => mark.describe && !Number.isNaN(mark.y)));
  const hasCells = Boolean(targets[0]?.cell);
  const left = y.ticks.reduce((widest, { text }) => Math.max(widest, widthOf(text)), 20) + 4;
  const right = Math.max(20, widthOf(x.ticks.at(-1)?.text ?? "") / 2);
  let plot: uPlot | undefined;
  const cursor = addCursor(frame, x, y, series);
  // A frame that leaves the page has no width, which frees its plot.
  onWidthChange(frame, (width) => {
    plot?.destroy();
    plot = undefined;
    if (width === 0) return;
    plot = new uPlot({
      width, height: HEIGHT, padding: [6, right, 0, 0], legend: { show: false }, cursor: { show: false },
      scales: { x: { time: false, range: [0, 1] }, y: { range: [0, 1] } }, series: [{}, { paths: () => null, points: { show: false } }],
      axes: [plotAxis(x, width - left - right - 18, 24, widthOf, !hasCells), plotAxis(y, HEIGHT - 48, left, () => 16, !hasCells)],
      hooks: { draw: [(drawn) => draw(drawn, x, y, series)] },
    }, [[0, 1], [0, 1]], frame);
    const { over } = plot;
    over.append(cursor);
    const nearest = (atX: number, atY: number): Mark | undefined => {
      const [across, down] = [over.clientWidth, over.clientHeight];
      let found: Mark | undefined;
      let leastDistance = hasCells ? Infinity : HOVER_RADIUS;
      for (const mark of targets) {
        const [dx, dy] = [Math.abs(x.place(mark.x) * across - atX), Math.abs((1 - y.place(mark.y)) * down - atY)];
        const isInSlot = dx <= across / x.ticks.length / 2 && dy <= down / y.ticks.length / 2;
        if (Math.hypot(dx, dy) <= leastDistance && (isInSlot || !hasCells)) [found, leastDistance] = [mark, Math.hypot(dx, dy)];
      }
      return found;
    };
    addTooltip(over, (atX, atY) => nearest(atX, atY)?.describe!() ?? []);
    over.addEventListener("click", (event) => nearest(event.offsetX, event.offsetY)?.choose?.());
  });
  return frame;
}

function draw({ ctx: context, bbox }: uPlot, x: Axis, y: Axis, series: Series[]): void {
  const [width, height] = [bbox.width / uPlot.pxRatio, bbox.height / uPlot.pxRatio];
  const across = (value: number): number => x.place(value) * width;
  const down = (value: number): number => (1 - y.place(value)) * height;
  context.save();
  context.translate(bbox.left, bbox.top);
  context.scale(uPlot.pxRatio, uPlot.pxRatio);
  context.textAlign = "center";
  const painter = canvasPainter(context);

  // Cells show their texts only if all of those fit.
  const longest = most(series.flatMap(({ marks }) => marks.map((mark) => mark.cell?.text.length ?? 0)));
  const drawCell = (mark: Mark, { fill, text, textColour }: NonNullable<Mark["cell"]>): void => {
    const [w, h] = [width / x.ticks.length, height / y.ticks.length];
    const gap = Math.min(w, h) > 8 ? 1 : -0.5;
    painter.box(across(mark.x) - w / 2, down(mark.y) - h / 2, w - gap, h - gap, fill);
    if (h > 14 && longest * CHARACTER_WIDTH < w - 2) painter.text(across(mark.x), down(mark.y), text, textColour);
    if (mark.isHollow) painter.box(across(mark.x) - w / 2, down(mark.y) - h / 2, Math.min(w / 2, 6), Math.min(h / 2, 6), FAILURE_COLOUR);
  };
  const drawDot = (mark: Mark, colour: string, radius: number): void => {
    context.beginPath();
    if (mark.range) {
      mark.range.forEach((end) => context.rect(across(mark.x) - radius - 1, down(end), 2 * radius + 2, 0.01));
      context.moveTo(across(mark.x), down(mark.range[0]));
      context.lineTo(across(mark.x), down(mark.range[1]));
      context.stroke();
      context.beginPath();
    }
    context.fillStyle = mark.isHollow ? "#fff" : colour;
    context.arc(across(mark.x), down(mark.y), radius, 0, 2 * Math.PI);
    context.fill();
    if (mark.isHollow) context.stroke();
  };

  for (const { colour, marks, line, width: lineWidth = 1.5 } of series) {
    context.strokeStyle = colour;
    context.lineWidth = lineWidth;
    if (line) {
      context.setLineDash(line);
      context.beginPath();
      marks.forEach((mark, i) => isPlaced(mark) && context[isPlaced(marks[i - 1]) ? "lineTo" : "moveTo"](across(mark.x), down(mark.y)));
      context.stroke();
      context.setLineDash([]);
    }
    for (const mark of marks) {
      if (mark.cell) drawCell(mark, mark.cell);
      else if (mark.describe && !Number.isNaN(mark.y)) drawDot(mark, colour, marks.length > 100 ? 2 : 3.5);
    }
  }
  context.restore();
}
