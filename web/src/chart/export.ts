import { el } from "../dom";
import { CHARACTER_WIDTH, paintSVG } from "../painter";
import { FOREGROUND, type Fill } from "../palette";
import { drawScene } from "./draw";
import type { Row } from "./lanes";
import { ROW_HEIGHT, type Scene, topsOf } from "./scene";

const MOST_ROWS = 400;
const LEGEND_STEP = 136;
const LINE_HEIGHT = 15;

/** Saves the time in view, for the unfolded rows, with the legend and whatever the picture leaves out. */
export function exportSVG(onScreen: Scene, rows: Row[], fills: Fill[]): void {
  const scene = { ...onScreen, cursor: undefined, rows: rows.length > MOST_ROWS ? onScreen.rows : rows };
  const left = -Math.max(100, ...scene.rows.map((row) => (row.label.length + 2 * row.depth + 3) * CHARACTER_WIDTH));
  const width = Math.max(scene.width - left, 700, LEGEND_STEP * fills.length + 20);
  const tops = topsOf(scene.rows);
  const bottom = tops.at(-1)!;
  const notice = scene.chart.notice + (scene.rows === rows ? "" : ` Of ${rows.length} rows, only those on the screen are drawn.`);
  const lines = notice.match(new RegExp(`\\S.{0,${Math.floor(width / CHARACTER_WIDTH) - 2}}(?=\\s|$)`, "g")) ?? [];
  const text = paintSVG(left, width, bottom + 1.5 * ROW_HEIGHT + lines.length * LINE_HEIGHT, (p) => {
    drawScene(p, scene);
    if (!scene.chart.isDeadlocked) p.text(left + 6, 1.5 * ROW_HEIGHT, "critical path", FOREGROUND);
    scene.rows.forEach((row, i) => p.text(left + 6 + 2 * CHARACTER_WIDTH * row.depth, (tops[i]! + tops[i + 1]!) / 2, row.label, FOREGROUND));
    fills.forEach((fill, i) => {
      p.box(left + 6 + LEGEND_STEP * i, bottom + 10, 16, 14, fill);
      p.text(left + 26 + LEGEND_STEP * i, bottom + 17, fill.name, FOREGROUND);
    });
    lines.forEach((line, i) => p.text(left + 6, bottom + 1.5 * ROW_HEIGHT + (i + 0.4) * LINE_HEIGHT, line, FOREGROUND));
  });
  el("a", { href: URL.createObjectURL(new Blob([text], { type: "image/svg+xml" })), download: "gantt.svg" }).click();
}
