import { type Child, el, faint, section } from "../dom";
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
import { headline, summary } from "./summary";
import { Sweep, isOK } from "./sweep";
import { View } from "./view";

const data = JSON.parse(document.getElementById("data")!.textContent!) as Data;
const sweep = new Sweep(data);
const { best, measure, search, points } = sweep;
const ranked = measure ? influences(sweep, measure) : [];
const keys = ranked.map(({ key }) => key).filter((key) => key !== sweep.seed);

const view = measure && new View(sweep, measure);
const drawer = new Drawer(sweep, view && keys.length > 1 ? (design) => view.holdAt(design) : undefined);
const open = (point: Point): void => drawer.open(sweep.designOf(point)!, point);
if (view) view.onChoose = (design, point) => drawer.open(design, point);

const row = (...sections: Child[]): Child => sections.some(Boolean) && el("div", { className: "halves" }, ...sections);
const bestSection = best && section("best", sweep.designs.length > 1 ? "The best design" : "The design",
  details(sweep, best, search ? points[search.best]! : best.points.find(isOK)!));

document.title = `${headline(sweep)} · Cutthrough`;
document.body.append(el("main", {},
  summary(sweep, ranked), row(bestSection, view && ranked.length > 1 && influencePanel(view)),
  ...(view ? [
    latency(view, keys), row(keys.length > 0 && curves(view, keys), keys.length > 1 && heatMap(view, keys)),
    scaling(view, keys), pareto(view), seeds(view),
  ] : []),
  failures(sweep, open), points.length > 0 && pointTable(sweep, open),
  section("repeat", `Repeat this ${search ? "search" : "sweep"}`, data.command && command(data.command), faint(`Cutthrough ${data.version}.`)),
  drawer.element));
