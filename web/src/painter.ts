import { type Fill, HATCH_COLOUR, TILE_SIZE } from "./palette";

/** The Gantt chart draws through a Painter, so that the screen and the exported SVG look the same. */
export interface Painter {
  box(x: number, y: number, width: number, height: number, fill: Fill | string): void;
  outline(x: number, y: number, width: number, height: number, colour: string): void;
  text(x: number, y: number, text: string, colour: string): void;
}

const FONT_SIZE = 11;
const FONT = "system-ui, sans-serif";
/** A generous width of one character, for deciding whether a text fits. */
export const CHARACTER_WIDTH = 6.4;

const patterns = new Map<Fill, CanvasPattern>();

function patternOf(fill: Fill): CanvasPattern {
  if (!patterns.has(fill)) {
    const tile = new OffscreenCanvas(TILE_SIZE, TILE_SIZE);
    const context = tile.getContext("2d")!;
    context.fillStyle = fill.colour;
    context.fillRect(0, 0, TILE_SIZE, TILE_SIZE);
    context.strokeStyle = HATCH_COLOUR;
    context.stroke(new Path2D(fill.hatch));
    patterns.set(fill, context.createPattern(tile, "repeat")!);
  }
  return patterns.get(fill)!;
}

/** A box too small to show a pattern is plain. */
const showsPattern = (fill: Fill, width: number, height: number): boolean => fill.hatch !== "" && Math.min(width, height) > TILE_SIZE / 2;

export function canvasPainter(context: CanvasRenderingContext2D): Painter {
  context.font = `${FONT_SIZE}px ${FONT}`;
  context.textBaseline = "middle";
  context.lineWidth = 2;
  return {
    box(x, y, width, height, fill) {
      context.fillStyle = typeof fill === "string" ? fill : showsPattern(fill, width, height) ? patternOf(fill) : fill.colour;
      context.fillRect(x, y, width, height);
    },
    outline(x, y, width, height, colour) {
      context.strokeStyle = colour;
      context.strokeRect(x, y, width, height);
    },
    text(x, y, text, colour) {
      context.fillStyle = colour;
      context.fillText(text, x, y);
    },
  };
}

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, typeof value === "number" ? String(Number(value.toFixed(2))) : value);
  }
  element.append(...children);
  return element;
}

/** Returns the text of an SVG file whose view begins at x = `left`. */
export function paintSVG(left: number, width: number, height: number, draw: (painter: Painter) => void): string {
  const root = svg("svg", { width, height, viewBox: `${left} 0 ${width} ${height}`, "font-family": FONT, "font-size": FONT_SIZE });
  const ids = new Map<Fill, string>();
  const reference = (fill: Fill): string => {
    if (!ids.has(fill)) {
      ids.set(fill, `fill${ids.size}`);
      const tile = [svg("rect", { width: TILE_SIZE, height: TILE_SIZE, fill: fill.colour }), svg("path", { d: fill.hatch, stroke: HATCH_COLOUR })];
      root.append(svg("pattern", { id: ids.get(fill)!, width: TILE_SIZE, height: TILE_SIZE, patternUnits: "userSpaceOnUse" }, ...tile));
    }
    return `url(#${ids.get(fill)})`;
  };
  root.append(svg("rect", { x: left, width, height, fill: "#fff" }));
  draw({
    box(x, y, w, h, fill) {
      const paint = typeof fill === "string" ? fill : showsPattern(fill, w, h) ? reference(fill) : fill.colour;
      root.append(svg("rect", { x, y, width: w, height: h, fill: paint }));
    },
    outline: (x, y, w, h, stroke) => root.append(svg("rect", { x, y, width: w, height: h, stroke, "stroke-width": 2, fill: "none" })),
    text: (x, y, text, fill) => root.append(svg("text", { x, y: y + FONT_SIZE / 3, fill }, text)),
  });
  return new XMLSerializer().serializeToString(root);
}
