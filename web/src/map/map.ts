import { select } from "d3-selection";
import { type D3ZoomEvent, zoom } from "d3-zoom";
import type { Measure, Place, TopologyData } from "../data";
import { addTooltip, button, el, faint, onWidthChange, oncePerFrame, section, sizeCanvas, swatch, toolbar } from "../dom";
import { percent, seconds } from "../format";
import { arrows, clamp, onKeys } from "../keys";
import { BUSY_RAMP, WAIT_RAMP, gradient } from "../palette";
import { type Drawing, drawMap, markColour } from "./draw";
import { Geometry, type Half, type Spot, placeOf } from "./geometry";

const HELP = "Each half of a cable shows the traffic that leaves the nearer end. Click a cable or a node to find it in the timeline. Ctrl-scroll or pinch to zoom. " +
  "Keys: arrows move between nodes, Space visits a node's ports, Enter goes to the timeline, + and - zoom, Shift and an arrow pans.";

const MEASURES: Record<Measure, string> = { lost: "time lost at each port", wait: "all waiting for each port", busy: "utilisation" };

/** The drawing of the network, with its controls and its cursor. */
export class NetworkMap {
  readonly element: HTMLElement;
  /** Called with a place that is chosen. It reports whether it has shown that place. */
  onChoose: (place: Place) => boolean = () => false;

  private readonly canvas = el("canvas", { tabIndex: 0, role: "application", ariaLabel: "The network. The arrows move between its nodes." });
  private readonly frame = el("div", { className: "frame" }, this.canvas);
  private readonly status = el("p", { id: "map-status", className: "readout", role: "status" });
  private readonly body = el("div", { className: "body" }, this.frame, this.status);
  private readonly chooser = el("select", { id: "measure", ariaLabel: "Colour by" });
  private readonly scale = el("span", { className: "scale" });
  private readonly zoomer = zoom<HTMLCanvasElement, unknown>();
  private readonly geometry: Geometry;
  private readonly marks: Drawing["marks"];
  /** The value that gets the darkest colour. */
  private readonly most: Record<Measure, number>;
  private readonly redraw = oncePerFrame(() => this.draw());
  private cursor?: Spot;

  constructor(private readonly data: TopologyData) {
    this.geometry = new Geometry(data);
    this.marks = data.marks.flatMap(({ place, text, isCable = false, isStuck = false }) => {
      const spot = this.geometry.find({ name: place, isCable });
      return spot ? { ...spot, text, isStuck } : [];
    });
    const mostOf = (measure: Measure): number => data.cables.reduce((most, cable) => Math.max(most, ...cable[measure]), 0);
    this.most = { lost: mostOf("lost"), wait: mostOf("wait"), busy: 1 };
    this.chooser.append(...data.measures.map((value) => el("option", { value }, MEASURES[value])));
    this.chooser.addEventListener("change", this.redraw);
    const marks = this.marks.map((mark) => el("span", {}, swatch(markColour(mark.isStuck)), button(`${mark.text}: ${placeOf(mark).name}`, () => this.show(placeOf(mark)), { className: "link" })));
    this.element = section("topology", "Network", data.notice && el("p", { className: "notice" }, data.notice),
      data.measures.length > 0 && toolbar(el("label", {}, "Colour by ", this.chooser), this.scale),
      marks.length > 0 && el("div", { id: "marks", className: "legend" }, ...marks), this.body, faint(HELP));
    this.listen();
  }

  knows(place: Place): boolean {
    return this.geometry.find(place) !== undefined;
  }

  /** Puts the cursor on a port or a node. */
  mark(place: Place): void {
    this.moveTo(this.geometry.find(place));
  }

  /** Also brings the map into view, and hands it the focus. */
  show(place: Place): void {
    this.mark(place);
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
    const isShown = this.onChoose(placeOf(spot));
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

  private get measure(): Measure | undefined {
    return this.data.measures[this.chooser.selectedIndex];
  }

  private share({ cable, end }: Half): number {
    const { measure } = this;
    return measure ? cable[measure][end] / this.most[measure] : 0;
  }

  private describe({ node, half }: Spot): string[] {
    const marks = this.marks.filter((mark) => (half ? mark.half?.cable === half.cable : !mark.half && mark.node === node)).map((mark) => mark.text);
    if (!half) return [node.name, ...marks].concat(node.busy ? `${node.isGPU ? "busy" : "cores busy"} ${percent(node.busy)}` : []);
    const { cable, end } = half;
    const figures = { lost: `time lost at this port: ${seconds(cable.lost[end])}`, wait: `all its waiting: ${seconds(cable.wait[end])}`, busy: `busy ${percent(cable.busy[end])}` };
    return [`${cable.ports[end]} to ${cable.ports[1 - end]}`, ...marks, ...this.data.measures.map((measure) => figures[measure])];
  }

  private draw(): void {
    const { geometry, marks, cursor } = this;
    const { measure } = this;
    const ramp = measure === "busy" ? BUSY_RAMP : WAIT_RAMP;
    if (measure) this.scale.replaceChildren("0", swatch(gradient(ramp)), measure === "busy" ? "100%" : seconds(this.most[measure]));
    drawMap(sizeCanvas(this.canvas, ...geometry.size), { geometry, ramp, share: (half) => this.share(half), marks, cursor });
  }
}
