/** A fill is a colour, and strokes in a tile that tell it from the others without the colour. */
export interface Fill {
  name: string;
  colour: string;
  strokes: string;
  ink: string;
}

export const TILE = 8;
export const STROKE_INK = "rgba(0,0,0,0.3)";
export const INK = "#1c2430";
export const FAINT_INK = "#5d6878";
export const RULE = "#e1e5eb";

const yellow: Fill = { name: "start-up", colour: "#f5d327", strokes: "M3 4.5h2", ink: INK };
const blue: Fill = { name: "transfer", colour: "#2a72d4", strokes: "", ink: "#fff" };
const green: Fill = { name: "processing", colour: "#2e9e4f", strokes: "M0 4.5h8", ink: "#fff" };
const orange: Fill = { name: "contention starts", colour: "#f78c1e", strokes: "M0 8L8 0", ink: INK };
const red: Fill = { name: "contention spreads", colour: "#d92b2b", strokes: "M0 0L8 8M0 8L8 0", ink: "#fff" };
const grey: Fill = { name: "idle", colour: "#cfd5de", strokes: "", ink: INK };

/** By timeline.Kind, and by timeline.Part. */
export const KINDS = [yellow, blue, green, orange, red];
export const PART_FILLS = [green, yellow, blue, orange, grey];
export const WANTED = KINDS.indexOf(orange);
export const STALLED = KINDS.indexOf(red);

/** Returns a fill as a CSS background. */
export function background(fill: Fill): string {
  const tile = `<svg xmlns="http://www.w3.org/2000/svg" width="${TILE}" height="${TILE}"><path d="${fill.strokes}" stroke="${STROKE_INK}"/></svg>`;
  return `${fill.colour} url("data:image/svg+xml,${encodeURIComponent(tile)}")`;
}

export type Ramp = [number, number, number][];
export const BUSY_RAMP: Ramp = [[214, 220, 229], [98, 160, 232], [14, 58, 138]];
export const WAIT_RAMP: Ramp = [[214, 220, 229], [247, 160, 60], [168, 18, 24]];

/** Returns the colour at a share from 0 to 1 along a ramp. */
export function shade(ramp: Ramp, share: number): string {
  const position = Math.min(Math.max(share, 0), 0.9999) * (ramp.length - 1);
  const [from, to] = [ramp[Math.floor(position)]!, ramp[Math.floor(position) + 1]!];
  return `rgb(${from.map((channel, i) => Math.round(channel + (to[i]! - channel) * (position % 1))).join(",")})`;
}
