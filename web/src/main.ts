import { Gantt } from "./chart/gantt";
import type { Data } from "./data";
import type { Links } from "./document";
import { el } from "./dom";
import * as format from "./format";
import { plots } from "./plots";
import { stream } from "./stream";
import { howToRepeat, summary } from "./summary";
import { NetworkMap } from "./map/map";

const data = JSON.parse(document.getElementById("data")!.textContent!) as Data;
const gantt = data.chart.lanes.length > 0 ? new Gantt(data.chart, (data.result.hotspots ?? []).map((hotspot) => hotspot.port)) : undefined;
const map = data.topology ? new NetworkMap(data.topology) : undefined;
if (gantt && map) {
  gantt.map = map;
  map.onChoose = (name) => gantt.showPlace(name);
}

const links: Links = {
  knows: (place) => Boolean(gantt?.knows(place) || map?.knows(place)),
  show({ place, range }) {
    if (range) gantt?.showStep(range.from_s * format.PICOSECONDS, range.to_s * format.PICOSECONDS);
    else if (gantt?.showPlace(place!)) map?.mark(place!);
    else map?.show(place!);
  },
};

document.body.append(el("main", {}, ...summary(data, links), data.stream !== null && stream(data.stream), gantt?.element, map?.element, plots(data), howToRepeat(data)));

// For the test that compares these functions with Go's.
Object.assign(window, { format });
