import { shorten } from "../names";
import { FAINT_FOREGROUND, FINDING_COLOUR, FOREGROUND, KINDS, PROCESSING, type Ramp, STALLED, shade } from "../palette";
import type { Geometry, Half, Spot, XY } from "./geometry";

const SHADES = 24;
const MOST_NAMES = 150;
const WIDEST_NAME = 130;

export interface Drawing {
  geometry: Geometry;
  ramp: Ramp;
  share: (half: Half) => number;
  /** The places of findings, and the ports of a deadlock's cycle. */
  marks: (Spot & { text: string; isStuck: boolean })[];
  cursor?: Spot;
}

export const markColour = (isStuck: boolean): string => (isStuck ? KINDS[STALLED]!.colour : FINDING_COLOUR);

export function drawMap(context: CanvasRenderingContext2D, { geometry, ramp, share, marks, cursor }: Drawing): void {
  const thin = geometry.halves.length / geometry.transform.k > 600 ? 0.5 : 1.5;
  const stroke = (half: Half, colour: string, width: number): void => {
    const [from, to] = geometry.segment(half);
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.beginPath();
    context.moveTo(...from);
    context.lineTo(...to);
    context.stroke();
  };
  const drawHalf = (half: Half, border?: string): void => {
    const level = Math.ceil(share(half) * SHADES) / SHADES;
    if (border) stroke(half, border, thin * (1 + 2 * level) + 4);
    stroke(half, shade(ramp, level), thin * (1 + 2 * level));
  };
  const ring = ({ node }: Spot, colour: string, gap: number): void => {
    Object.assign(context, { strokeStyle: colour, lineWidth: 2.5 });
    context.beginPath();
    context.arc(...geometry.place(node), geometry.radius(node) + gap, 0, 2 * Math.PI);
    context.stroke();
  };
  for (const half of geometry.halves.toSorted((a, b) => share(a) - share(b))) drawHalf(half);
  for (const mark of marks) {
    if (!mark.half) ring(mark, markColour(mark.isStuck), 4);
    else if (mark.isStuck) drawArrow(context, geometry, mark.half);
    else for (const end of [0, 1] as const) drawHalf({ ...mark.half, end }, FINDING_COLOUR);
  }
  if (cursor?.half) drawHalf(cursor.half, FOREGROUND);
  else if (cursor) ring(cursor, FOREGROUND, 7);
  drawNodes(context, geometry);
  drawNames(context, geometry, marks.filter((mark) => !mark.isStuck));
}

/** Draws a whole cable of a deadlock's cycle, with an arrowhead in the direction in which packets wait. */
function drawArrow(context: CanvasRenderingContext2D, geometry: Geometry, half: Half): void {
  const [from, [x, y]] = geometry.segment(half);
  const [to] = geometry.segment({ ...half, end: half.end === 0 ? 1 : 0 });
  const angle = Math.atan2(y - from[1], x - from[0]);
  const barb = (turn: number): XY => [x - 14 * Math.cos(angle + turn), y - 14 * Math.sin(angle + turn)];
  Object.assign(context, { strokeStyle: markColour(true), lineWidth: 3.5 });
  context.stroke(new Path2D(`M${from}L${x},${y}L${to}M${barb(0.5)}L${x},${y}L${barb(-0.5)}`));
}

function drawNodes(context: CanvasRenderingContext2D, geometry: Geometry): void {
  for (const node of geometry.data.nodes) {
    const [[x, y], radius] = [geometry.place(node), geometry.radius(node)];
    context.fillStyle = node.isHost ? (node.busy ? KINDS[PROCESSING]!.colour : FAINT_FOREGROUND) : FOREGROUND;
    context.beginPath();
    context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, node.isHost ? radius : 1);
    context.fill();
  }
}

/** Writes the findings, and then the names of as many nodes as have room. */
function drawNames(context: CanvasRenderingContext2D, geometry: Geometry, findings: Drawing["marks"]): void {
  Object.assign(context, { textAlign: "center", lineWidth: 3, strokeStyle: "#fff" });
  const taken: [x: number, y: number, width: number][] = [];
  const write = (text: string, [centre, y]: XY): void => {
    const width = context.measureText(text).width + 6;
    const x = Math.min(Math.max(centre, width / 2), geometry.size[0] - width / 2);
    if (taken.some((other) => Math.abs(other[1] - y) <= 11 && Math.abs(other[0] - x) <= (other[2] + width) / 2)) return;
    taken.push([x, y, width]);
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  };
  Object.assign(context, { font: "bold 12px system-ui, sans-serif", fillStyle: FINDING_COLOUR });
  for (const { node, half, text } of findings) {
    const [x, y] = half ? geometry.segment(half)[1] : geometry.place(node);
    if (geometry.isInView([x, y])) write(text, [x, y - 14]);
  }
  Object.assign(context, { font: "11px system-ui, sans-serif", fillStyle: FOREGROUND });
  const inView = geometry.data.nodes.filter((node) => geometry.isInView(geometry.place(node)));
  const names = inView.map((node) => node.name);
  for (const node of inView.length <= MOST_NAMES ? inView : []) {
    const [x, y] = geometry.place(node);
    write(shorten(node.name, names, (text) => context.measureText(text).width < WIDEST_NAME), [x, y + (node.isHost ? 17 : -11)]);
  }
}
