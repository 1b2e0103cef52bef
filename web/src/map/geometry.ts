import { zoomIdentity } from "d3-zoom";
import type { Cable, Place, TopologyData, TopologyNode } from "../data";

const MARGIN = 26;

export type XY = [x: number, y: number];

/** One direction of a cable. It is drawn as the half nearer to the port that sends. */
export interface Half {
  cable: Cable;
  end: 0 | 1;
  /** How far the cable's middle is pushed aside, as a share of its length. */
  bend: number;
}

/** A spot is a node, or one of its ports. */
export interface Spot {
  node: TopologyNode;
  half?: Half;
}

const portOf = ({ cable, end }: Half): string => cable.ports[end];
export const placeOf = ({ node, half }: Spot): Place => ({ name: half ? portOf(half) : node.name, isCable: half !== undefined });

/** Geometry says where nodes and cables are on the canvas. */
export class Geometry {
  readonly halves: Half[];
  transform = zoomIdentity;
  size: XY = [1, 1];

  constructor(readonly data: TopologyData) {
    this.halves = split(data);
  }

  ownerOf({ cable, end }: Half): TopologyNode {
    return this.data.nodes[cable.nodes[end]]!;
  }

  find({ name, isCable }: Place): Spot | undefined {
    const node = this.data.nodes.find((n) => n.name === name);
    const half = node && !isCable ? undefined : this.halves.find((h) => portOf(h) === name);
    return half ? { node: this.ownerOf(half), half } : node && { node };
  }

  place(node: TopologyNode): XY {
    const height = this.size[1] - 2 * MARGIN;
    const width = this.data.kind === "star" ? Math.min(this.size[0] - 2 * MARGIN, 1.5 * height) : this.size[0] - 2 * MARGIN;
    return this.transform.apply([this.size[0] / 2 + (node.x - 0.5) * width, MARGIN + node.y * height]);
  }

  isInView([x, y]: XY): boolean {
    return x > 0 && y > 0 && x < this.size[0] && y < this.size[1];
  }

  segment({ cable, end, bend }: Half): [XY, XY] {
    const [a, b] = [this.place(this.data.nodes[cable.nodes[0]]!), this.place(this.data.nodes[cable.nodes[1]]!)];
    return [end === 0 ? a : b, [(a[0] + b[0]) / 2 + bend * (b[1] - a[1]), (a[1] + b[1]) / 2 - bend * (b[0] - a[0])]];
  }

  radius(node: TopologyNode): number {
    const room = (this.size[0] * this.transform.k) / (this.data.kind === "mesh" || this.data.kind === "torus" ? 8 * Math.sqrt(this.data.nodes.length) : this.data.nodes.length);
    return Math.min(Math.max(room / 2, node.isHost ? 0.6 : 2), node.isHost ? 5 : 7);
  }

  /** Returns the node at a point, or else the half there that ranks highest. */
  at(point: XY, rank: (half: Half) => number): Spot | undefined {
    const node = this.data.nodes.find((n) => distanceToSegment(point, this.place(n), this.place(n)) < this.radius(n) + 1);
    if (node) return { node };
    let best: Half | undefined;
    for (const half of this.halves) {
      if ((!best || rank(half) > rank(best)) && distanceToSegment(point, ...this.segment(half)) < 4) best = half;
    }
    return best && { node: this.ownerOf(best), half: best };
  }

  /** Returns the nearest node in a direction, preferring those straight ahead. */
  neighbour(from: TopologyNode, dx: number, dy: number): TopologyNode {
    const [x, y] = this.place(from);
    let [best, least] = [from, Infinity];
    for (const node of this.data.nodes) {
      const [nx, ny] = this.place(node);
      const [ahead, aside] = [(nx - x) * dx + (ny - y) * dy, Math.abs((nx - x) * dy + (ny - y) * dx)];
      if (ahead > 1e-3 && ahead + 3 * aside < least) [best, least] = [node, ahead + 3 * aside];
    }
    return best;
  }
}

/** Bends parallel cables apart, and a cable clear of the nodes that it would run through. */
function split({ nodes, cables, kind }: TopologyData): Half[] {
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

function distanceToSegment([x, y]: XY, [ax, ay]: XY, [bx, by]: XY): number {
  const along = Math.min(Math.max(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1), 0), 1);
  return Math.hypot(x - ax - along * (bx - ax), y - ay - along * (by - ay));
}
