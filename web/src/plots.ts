import uPlot from "uplot";
import type { PlotData } from "./data";
import { addTooltip, el, faint, onWidthChange, section, sizeCanvas } from "./dom";
import { bytes, percent, time } from "./format";
import { BUSY_RAMP, FAINT_FOREGROUND, GRID_COLOUR, KINDS, STALLED, shade } from "./palette";

const HEIGHT = 220;
export const AXIS: uPlot.Axis = { stroke: FAINT_FOREGROUND, grid: { stroke: GRID_COLOUR, width: 1 }, ticks: { show: false }, space: 70 };

export function plots(data: PlotData, duration: number): HTMLElement {
  return el("div", { className: "plots" }, utilisation(data, duration), histogram(data), matrix(data));
}

function chart(options: Omit<uPlot.Options, "width" | "height">, data: uPlot.AlignedData): HTMLElement {
  const frame = el("div", { className: "frame" });
  const plot = new uPlot({ ...options, width: 300, height: HEIGHT, padding: [8, 24, 0, 0] }, data, frame);
  onWidthChange(frame, (width) => plot.setSize({ width, height: HEIGHT }));
  return frame;
}

const orBlank = (format: (value: number) => string) => (_: uPlot, value: number | null): string => (value === null ? "" : format(value));

function utilisation(data: PlotData, duration: number): HTMLElement {
  const lines = [
    { label: "links moving data", stroke: KINDS[1]!.colour, shares: data.moving, dash: [] },
    { label: "links stalled", stroke: KINDS[STALLED]!.colour, shares: data.stalled, dash: [6, 4] },
    { label: "cores working", stroke: KINDS[2]!.colour, shares: data.working, dash: [2, 3] },
  ].filter((line, i) => i === 0 || line.shares.some((share) => share > 0));
  const times = data.moving.map((_, i) => ((i + 0.5) * duration) / data.moving.length);
  return section("utilisation", "Utilisation over time", chart({
    scales: { x: { time: false }, y: { range: (_, __, most) => [0, Math.min(Math.max(most * 1.1, 0.05), 1)] } },
    axes: [{ ...AXIS, values: (_, ticks) => ticks.map((t) => time(t)) }, { ...AXIS, space: 30, values: (_, ticks) => ticks.map(percent) }],
    series: [{ label: "time", value: orBlank(time) }, ...lines.map(({ label, stroke, dash }) => ({ label, stroke, dash, width: 2, value: orBlank(percent), points: { show: false } }))],
  }, [times, ...lines.map((line) => line.shares)]));
}

function histogram(data: PlotData): HTMLElement {
  const title = "Latency of messages";
  if (data.latencies.length === 0) return section("latency", title, faint("No message arrived."));
  // Bins are even on a logarithmic axis, so the plot is of exponents.
  const exponents = data.latencies.map((_, i) => Math.log10(data.latencyEdges[i]! * data.latencyEdges[i + 1]!) / 2);
  const label = (exponent: number): string => time(Number((10 ** exponent).toPrecision(2)));
  return section("latency", title, chart({
    scales: { x: { time: false }, y: { range: (_, __, most) => [0, most * 1.1] } },
    axes: [{ ...AXIS, values: (_, ticks) => ticks.map(label) }, { ...AXIS, space: 30, size: 60, incrs: [1, 2, 5].flatMap((n) => [0, 1, 2, 3, 4, 5, 6, 7, 8].map((e) => n * 10 ** e)).toSorted((a, b) => a - b) }],
    series: [
      { label: "latency", value: orBlank(label) },
      { label: "messages", fill: KINDS[1]!.colour, width: 0, paths: uPlot.paths.bars!({ size: [0.9, 40] }), points: { show: false }, value: orBlank(String) },
    ],
  }, [exponents, data.latencies]));
}

function matrix({ matrix: cells, rows }: PlotData): HTMLElement {
  const canvas = el("canvas", { ariaLabel: "Bytes from each host to each other" });
  const most = Math.max(...cells.map((row) => Math.max(...row)));
  const cell = HEIGHT / rows.length;
  const context = sizeCanvas(canvas, HEIGHT, HEIGHT);
  cells.forEach((row, from) => row.forEach((amount, to) => {
    context.fillStyle = amount === 0 ? "#f4f6f9" : shade(BUSY_RAMP, 0.15 + (0.85 * amount) / most);
    context.fillRect(to * cell, from * cell, cell > 8 ? cell - 1 : cell + 0.5, cell > 8 ? cell - 1 : cell + 0.5);
  }));
  addTooltip(canvas, (x, y) => {
    const [from, to] = [Math.floor(y / cell), Math.floor(x / cell)];
    const amount = cells[from]?.[to];
    return amount === undefined ? [] : [`from ${rows[from]}`, `to ${rows[to]}`, bytes(amount)];
  });
  const caption = `Bytes sent between hosts. Rows are senders and columns are receivers, both starting at ${rows[0]}. The darkest cell is ${bytes(most)}.`;
  return section("matrix", "Traffic", canvas, faint(caption));
}
