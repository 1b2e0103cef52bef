import { type Child, el, faint, section } from "../dom";
import { banners } from "./banners";
import { curves } from "./curves";
import type { Data, Point } from "./data";
import { Drawer, command, details } from "./details";
import { heatMap } from "./heatmap";
import { influencePanel, influences } from "./influence";
import { latency } from "./latency";
import { pareto } from "./pareto";
import { failures, pointTable } from "./points";
import { scaling } from "./scaling";
import { seeds } from "./seeds";
import { simulated } from "./simulated";
import { headline, summary } from "./summary";
import { Sweep } from "./sweep";
import { View } from "./view";

const data = JSON.parse(document.getElementById("data")!.textContent!) as Data;
const sweep = new Sweep(data);
const { goal, search, points } = sweep;
const ranked = goal ? influences(sweep, goal.result) : [];
const keys = ranked.map(({ key }) => key).filter((key) => key !== sweep.seed);

const view = goal && new View(sweep, goal);
const drawer = new Drawer(sweep, view);
const open = (point: Point): void => drawer.open(sweep.designOf(point)!, point);
if (view) view.onChoose = (design, point) => drawer.open(design, point);

const group = (className: string, sections: Child[]): Child => sections.some(Boolean) && el("div", { className }, ...sections);
const row = (...sections: Child[]): Child => group("halves", sections);
const limit = (point: Point): Child[] => sweep.notes(point).map(({ name, text }) => name === "limit" && faint(text));
const bestSection = view?.best && view.panel("best", sweep.designs.length > 1 ? "The best design" : "The design", () =>
  [view.best ? details(sweep, view.best, view.best.first, view.result, limit) : faint(`No design that can be the best has ${view.result.name}.`)]);

document.title = `${headline(sweep, view)} · Cutthrough`;
document.body.append(el("main", {},
  summary(sweep, view, banners(sweep, data.banners ?? [], open)),
  row(simulated(sweep, view, data), group("stack", [bestSection, view && ranked.length > 1 && influencePanel(view)])),
  ...(view ? [
    latency(view, keys), row(keys.length > 0 && curves(view, keys), keys.length > 1 && heatMap(view, keys)),
    scaling(view, keys), pareto(view), seeds(view),
  ] : []),
  failures(sweep, open), points.length > 0 && pointTable(sweep, open),
  section("repeat", `Repeat this ${search ? "search" : "sweep"}`, data.command && command(data.command),
    faint(data.hidesFolders && "Files are named without their folders. ", `Cutthrough ${data.version}.`)),
  drawer.element));
