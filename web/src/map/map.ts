import { select } from "d3-selection";
import { type D3ZoomEvent, zoom } from "d3-zoom";
import type { TopologyData } from "../data";
import { addTooltip, button, el, faint, onWidthChange, oncePerFrame, section, sizeCanvas, swatch, toolbar } from "../dom";
import { percent, seconds } from "../format";
import { arrows, clamp, onKeys } from "../keys";
import { BUSY_RAMP, WAIT_RAMP, gradient } from "../palette";
import { type Drawing, drawMap, markColour } from "./draw";
import { Geometry, type Half, type Spot, nameOf } from "./geometry";

const HELP = "Each half of a cable shows the traffic that leaves the nearer end. Click a cable or a node to find it in the timeline. Ctrl-scroll or pinch to zoom. " +
  "Keys: arrows move between nodes, Space visits a node's ports, Enter goes to the timeline, + and - zoom, Shift and an arrow pans.";

/** The drawing of the network, with its controls and its cursor. */
export class NetworkMap {
  readonly element: HTMLElement;
  /** Called with the name of a port or a node that is chosen. It reports whether it has shown that place. */
  onChoose: (name: string) => boolean = () => false;

  private readonly canvas = el("canvas", { tabIndex: 0, role: "application", ariaLabel: "The network. The arrows move between its nodes." });
  private readonly frame = el("div", { className: "frame" }, this.canvas);
  private readonly status = el("p", { id: "map-status", className: "readout", role: "status" });
  private readonly body = el("div", { className: "body" }, this.frame, this.status);
  private readonly measure = el("select", { id: "measure", ariaLabel: "Colour by" });
  private readonly scale = el("span", { className: "scale" });
  private readonly zoomer = zoom<HTMLCanvasElement, unknown>();
  private readonly geometry: Geometry;
  private readonly marks: Drawing["marks"];
  private readonly mostLost: number;
  private readonly redraw = oncePerFrame(() => this.draw());
  private cursor?: Spot;

  constructor(private readonly data: TopologyData) {
    this.geometry = new Geometry(data);
    this.marks = data.marks.flatMap(({ place, text, isStuck = false }) => {
      const spot = this.geometry.find(place);
      return spot ? { ...spot, text, isStuck } : [];
    });
    this.mostLost = data.cables.reduce((most, cable) => Math.max(most, ...cable.lost), 0);
    if (this.mostLost > 0) this.measure.append(el("option", { value: "lost" }, "time lost at each port"));
    this.measure.append(el("option", { value: "busy" }, "utilisation"));
    this.measure.addEventListener("change", this.redraw);
    const marks = this.marks.map((mark) => el("span", {}, swatch(markColour(mark.isStuck)), button(`${mark.text}: ${nameOf(mark)}`, () => this.show(nameOf(mark)), { className: "link" })));
    this.element = section("topology", "Network", data.notice && el("p", { className: "notice" }, data.notice),
      toolbar(el("label", {}, "Colour by ", this.measure), this.scale), marks.length > 0 && el("div", { id: "marks", className: "legend" }, ...marks), this.body, faint(HELP));
    this.listen();
  }

  knows(name: string): boolean {
    return this.geometry.find(name) !== undefined;
  }

  /** Puts the cursor on a port or a node. */
  mark(name: string): void {
    this.moveTo(this.geometry.find(name));
  }

  /** Also brings the map into view, and hands it the focus. */
  show(name: string): void {
    this.mark(name);
    this.canvas.focus({ preventScroll: true });
    this.body.scrollIntoView({ block: "nearest" });
  }

  private moveTo(spot?: Spot): void {
    this.cursor = spot;
    this.status.textContent = spot ? this.describe(spot).join("; ") : "";
    const { geometry } = this;
    const at = spot && geometry.place(spot.node);
    if (at && !geometry.isInView(at)) this.zoomer.translateTo(select(this.canvas), ...geometry.transform.invert(at));
    this.redraw();
  }

  private choose(spot?: Spot): void {
    if (!spot) return;
    const isShown = this.onChoose(nameOf(spot));
    this.moveTo(spot);
    if (isShown) return;
    this.status.append(". The timeline has no lane for it.");
    this.body.scrollIntoView({ block: "nearest" });
  }

  private listen(): void {
    const { geometry, zoomer } = this;
    const canvas = select(this.canvas);
    zoomer.scaleExtent([1, 500])
      .filter((event: MouseEvent) => event.type !== "wheel" || event.ctrlKey)
      .on("zoom", (event: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
        geometry.transform = event.transform;
        this.redraw();
      });
    canvas.call(zoomer);
    onWidthChange(this.frame, (width) => {
      geometry.size = [Math.max(width, 1), clamp(width * this.data.aspect, 240, Math.min(560, innerHeight - 100))];
      zoomer.extent([[0, 0], geometry.size]).translateExtent([[0, 0], geometry.size]);
      this.redraw();
    });
    const at = (x: number, y: number): Spot | undefined => geometry.at([x, y], (half) => this.share(half));
    addTooltip(this.canvas, (x, y) => {
      const spot = at(x, y);
      return spot ? this.describe(spot) : [];
    });
    this.canvas.addEventListener("click", ({ offsetX, offsetY }) => this.choose(at(offsetX, offsetY)));

    // The first key puts the cursor on the first node.
    const move = (next: (spot: Spot) => Spot): void => {
      this.moveTo(this.cursor ? next(this.cursor) : { node: this.data.nodes[0]! });
      this.body.scrollIntoView({ block: "nearest" });
    };
    const scale = (factor: number) => (): void => zoomer.scaleBy(canvas, factor, this.cursor && geometry.place(this.cursor.node));
    onKeys(this.canvas, {
      ...arrows((dx, dy) => move(({ node }) => ({ node: geometry.neighbour(node, dx, dy) }))),
      ...arrows((dx, dy) => zoomer.translateBy(canvas, (-80 * dx) / geometry.transform.k, (-80 * dy) / geometry.transform.k), "Shift+"),
      " ": () => move(({ node, half }) => {
        const own = geometry.halves.filter((h) => geometry.ownerOf(h) === node).toSorted((a, b) => this.share(b) - this.share(a));
        return { node, half: own[half ? own.indexOf(half) + 1 : 0] };
      }),
      "Enter": () => this.choose(this.cursor),
      "+": scale(2), "=": scale(2), "-": scale(0.5),
    });
  }

  private share({ cable, end }: Half): number {
    return this.measure.value === "busy" ? cable.busy[end] : cable.lost[end] / this.mostLost;
  }

  private describe({ node, half }: Spot): string[] {
    const marks = this.marks.filter((mark) => (half ? mark.half?.cable === half.cable : !mark.half && mark.node === node)).map((mark) => mark.text);
    if (!half) return [node.name, ...marks].concat(node.busy ? `cores busy ${percent(node.busy)}` : []);
    const { cable, end } = half;
    return [`${cable.ports[end]} to ${cable.ports[1 - end]}`, ...marks, `busy ${percent(cable.busy[end])}`, `time lost at this port: ${seconds(cable.lost[end])}`];
  }

  private draw(): void {
    const { geometry, marks, cursor } = this;
    const byLoss = this.measure.value === "lost";
    const ramp = byLoss ? WAIT_RAMP : BUSY_RAMP;
    this.scale.replaceChildren("0", swatch(gradient(ramp)), byLoss ? seconds(this.mostLost) : "100%");
    drawMap(sizeCanvas(this.canvas, ...geometry.size), { geometry, ramp, share: (half) => this.share(half), marks, cursor });
  }
}
