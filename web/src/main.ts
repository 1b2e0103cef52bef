import type { Data } from "./data";
import { el } from "./dom";
import { seconds } from "./format";
import { Gantt } from "./gantt";
import { plots } from "./plots";
import { program } from "./program";
import { stream } from "./stream";
import { howToRepeat, remedies, summary } from "./summary";
import { Topology } from "./topology";

const data = JSON.parse(document.getElementById("data")!.textContent!) as Data;
const gantt = new Gantt(data.chart, data.result.hotspots.map((hotspot) => hotspot.port));
const topology = new Topology(data.topology);
gantt.onChoose = (port) => topology.mark(port);
topology.onChoose = (name) => gantt.showPlace(name);

document.title = `${seconds(data.result.time_s)} · Cutthrough`;
document.body.append(el("main", {},
  ...summary(data.result, gantt), ...program(data.result), ...stream(data.stream), ...remedies(data.result), gantt.element, topology.element,
  plots(data.plots, data.chart.duration), howToRepeat(data)));
