import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { Cable, TopologyData, TopologyNode } from "./data";
import { addTooltip, el, faint, onWidthChange, oncePerFrame, section, sizeCanvas, swatch, toolbar } from "./dom";
import { percent, seconds } from "./format";
import { BUSY_RAMP, FAINT_FOREGROUND, FOREGROUND, KINDS, WAIT_RAMP, gradient, shade } from "./palette";

const MARGIN = 26;
const SHADES = 24;

type Point = [x: number, y: number];

/** One direction of a cable. It is drawn as the half nearer to the port that sends. */
interface Half {
  cable: Cable;
  end: 0 | 1;
  /** How far the cable's middle is pushed aside, as a share of its length. */
  bend: number;
}

export class Topology {
  readonly element: HTMLElement;
  /** Called with a port's or a node's name when it is clicked. */
  onChoose: (name: string) => void = () => {};

  private readonly canvas = el("canvas", { ariaLabel: "The network" });
  private readonly measure = el("select", { id: "measure", ariaLabel: "Colour by" },
    el("option", { value: "wait" }, "waiting caused by each port"), el("option", { value: "busy" }, "utilisation"));
  private readonly scale = el("span", { className: "scale" });
  private readonly halves: Half[];
  private readonly worstWait: number;
  private readonly redraw = oncePerFrame(() => this.draw());
  private transform = zoomIdentity;
  private size: Point = [0, 0];
  private marked = "";

  constructor(private readonly data: TopologyData) {
    this.halves = this.split();
    this.worstWait = data.cables.reduce((worst, cable) => Math.max(worst, ...cable.wait), 0);
    this.measure.value = this.worstWait > 0 ? "wait" : "busy";
    this.measure.addEventListener("change", this.redraw);
    const frame = el("div", { className: "frame" }, this.canvas);
    this.element = section("topology", "Network", data.notice && el("p", { className: "notice" }, data.notice),
      toolbar(el("label", {}, "Colour by ", this.measure), this.scale), frame,
      faint("Each half of a cable shows the traffic that leaves the nearer end. Click a cable or a node to find it in the timeline. Ctrl-scroll or pinch to zoom."));
    this.listen(frame);
  }

  mark(port: string): void {
    this.marked = port;
    this.redraw();
  }

  /** Bends parallel cables apart, and a cable clear of the nodes that it would run through. */
  private split(): Half[] {
    const { nodes, cables, kind } = this.data;
    const length = ({ nodes: [a, b] }: Cable): number => Math.hypot(nodes[a]!.x - nodes[b]!.x, nodes[a]!.y - nodes[b]!.y);
    const seen = new Map<string, number>();
    return cables.flatMap((cable): Half[] => {
      const earlier = seen.get(cable.nodes.join()) ?? 0;
      seen.set(cable.nodes.join(), earlier + 1);
      const [a, b] = [nodes[cable.nodes[0]]!, nodes[cable.nodes[1]]!];
      const passesNodes = (kind === "mesh" || kind === "torus" || a.y === b.y) && !a.isHost && cables.length < 5000 &&
        nodes.some((n) => n !== a && n !== b && Math.hypot(n.x - a.x, n.y - a.y) + Math.hypot(n.x - b.x, n.y - b.y) < length(cable) + 1e-4);
      const bend = (passesNodes ? 0.035 : 0) + 0.025 * Math.ceil(earlier / 2) * (-1) ** earlier;
      return [{ cable, end: 0, bend }, { cable, end: 1, bend }];
    });
  }

  private listen(frame: HTMLElement): void {
    const zoomer = zoom<HTMLCanvasElement, unknown>().scaleExtent([1, 500])
      .filter((event: MouseEvent) => event.type !== "wheel" || event.ctrlKey)
      .on("zoom", (event: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
        this.transform = event.transform;
        this.redraw();
      });
    select(this.canvas).call(zoomer);
    onWidthChange(frame, (width) => {
      this.size = [width, Math.min(Math.max(width * this.data.aspect, 240), 640)];
      zoomer.extent([[0, 0], this.size]).translateExtent([[0, 0], this.size]);
      this.redraw();
    });
    addTooltip(this.canvas, (x, y) => this.at([x, y])?.lines ?? []);
    this.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      const found = this.at([offsetX, offsetY]);
      if (found) this.onChoose(found.name);
    });
  }

  private place(node: TopologyNode): Point {
    const height = this.size[1] - 2 * MARGIN;
    const width = this.data.kind === "star" ? Math.min(this.size[0] - 2 * MARGIN, 1.5 * height) : this.size[0] - 2 * MARGIN;
    return this.transform.apply([this.size[0] / 2 + (node.x - 0.5) * width, MARGIN + node.y * height]);
  }

  private segment({ cable, end, bend }: Half): [Point, Point] {
    const [a, b] = [this.place(this.data.nodes[cable.nodes[0]]!), this.place(this.data.nodes[cable.nodes[1]]!)];
    return [end === 0 ? a : b, [(a[0] + b[0]) / 2 + bend * (b[1] - a[1]), (a[1] + b[1]) / 2 - bend * (b[0] - a[0])]];
  }

  private share({ cable, end }: Half): number {
    return this.measure.value === "busy" ? cable.busy[end] : cable.wait[end] / (this.worstWait || 1);
  }

  private at(point: Point): { name: string; lines: string[] } | undefined {
    const node = this.data.nodes.find((n) => distanceToSegment(point, this.place(n), this.place(n)) < this.radius(n) + 1);
    if (node) return { name: node.name, lines: [node.name].concat(node.isHost ? `cores busy ${percent(node.busy ?? 0)}` : []) };
    let best: Half | undefined;
    for (const half of this.halves) {
      if ((!best || this.share(half) > this.share(best)) && distanceToSegment(point, ...this.segment(half)) < 4) best = half;
    }
    if (!best) return undefined;
    const { cable, end } = best;
    const lines = [`${cable.ports[end]} to ${cable.ports[1 - end]}`, `busy ${percent(cable.busy[end])}`, `waiting caused by this port: ${seconds(cable.wait[end])}`];
    return { name: cable.ports[end], lines };
  }

  private radius(node: TopologyNode): number {
    const room = (this.size[0] * this.transform.k) / (this.data.kind === "mesh" || this.data.kind === "torus" ? 8 * Math.sqrt(this.data.nodes.length) : this.data.nodes.length);
    return Math.min(Math.max(room / 2, node.isHost ? 0.6 : 2), node.isHost ? 5 : 7);
  }

  private draw(): void {
    const context = sizeCanvas(this.canvas, ...this.size);
    const byWaiting = this.measure.value === "wait";
    const ramp = byWaiting ? WAIT_RAMP : BUSY_RAMP;
    this.scale.replaceChildren("0", swatch(gradient(ramp)), byWaiting ? seconds(this.worstWait) : "100%");

    const thin = this.halves.length / this.transform.k > 600 ? 0.5 : 1.5;
    const stroke = (half: Half, colour: string, width: number): void => {
      const [from, to] = this.segment(half);
      context.strokeStyle = colour;
      context.lineWidth = width;
      context.beginPath();
      context.moveTo(...from);
      context.lineTo(...to);
      context.stroke();
    };
    const isMarked = (half: Half): number => Number(half.cable.ports[half.end] === this.marked);
    for (const half of this.halves.toSorted((a, b) => isMarked(a) - isMarked(b) || this.share(a) - this.share(b))) {
      const share = Math.ceil(this.share(half) * SHADES) / SHADES;
      if (isMarked(half)) stroke(half, FOREGROUND, thin * (1 + 2 * share) + 4);
      stroke(half, shade(ramp, share), thin * (1 + 2 * share));
    }
    this.drawNodes(context);
  }

  private drawNodes(context: CanvasRenderingContext2D): void {
    context.font = "11px system-ui, sans-serif";
    context.textAlign = "center";
    context.lineWidth = 3;
    context.strokeStyle = "#fff";
    const inView = this.data.nodes.map((node) => ({ node, at: this.place(node) }))
      .filter(({ at: [x, y] }) => x > 0 && y > 0 && x < this.size[0] && y < this.size[1]);
    for (const { node, at: [x, y] } of inView) {
      const radius = this.radius(node);
      context.fillStyle = node.isHost ? (node.busy ? KINDS[2]!.colour : FAINT_FOREGROUND) : FOREGROUND;
      context.beginPath();
      context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, node.isHost ? radius : 1);
      context.fill();
    }
    const taken: [x: number, y: number, width: number][] = [];
    for (const { node, at: [x, y] } of inView.length <= 150 ? inView : []) {
      const width = context.measureText(node.name).width + 6;
      const line = y + (node.isHost ? 17 : -11);
      if (taken.every((other) => Math.abs(other[1] - line) > 11 || Math.abs(other[0] - x) > (other[2] + width) / 2)) {
        taken.push([x, line, width]);
        context.fillStyle = FOREGROUND;
        context.strokeText(node.name, x, line);
        context.fillText(node.name, x, line);
      }
    }
  }
}

function distanceToSegment([x, y]: Point, [ax, ay]: Point, [bx, by]: Point): number {
  const along = Math.min(Math.max(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1), 0), 1);
  return Math.hypot(x - ax - along * (bx - ax), y - ay - along * (by - ay));
}
