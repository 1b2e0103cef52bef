import { type Data, type Flow, PARTS, type Result } from "./data";
import { button, el, faint, section, styled, swatch, table } from "./dom";
import { PICOSECONDS, bytes, count, percent, seconds, shellWords } from "./format";
import type { Gantt } from "./gantt";
import { PART_FILLS, background } from "./palette";

const ROWS_SHOWN = 5;

/** The top of the page: the time, where it went, and which ports caused the waiting. */
export function summary(result: Result, gantt: Gantt): HTMLElement[] {
  const facts = [count(result.messages, "message"), bytes(result.bytes), count(result.hosts, "host"), `${result.network} level`];
  const limit = result.limited_by && `Maximum throughput is limited by ${result.limited_by}.`;
  const header = el("header", {},
    el("p", { className: "brand" }, "Cutthrough"), el("h1", {}, `Finished in ${seconds(result.time_s)}`),
    faint(facts.join(" · ")),
    el("p", { className: "lead" }, result.explanation[0]), el("p", {}, [...result.explanation.slice(1), limit, result.compute_rule].filter(Boolean).join(" ")),
    ...result.warnings.map((warning) => el("p", { className: "notice" }, warning)));
  return [header, el("div", { className: "pair" }, criticalPath(result, gantt), hotspots(result, gantt)), ...breakdown(result)];
}

function breakdown({ breakdown: timers }: Result): HTMLElement[] {
  if (!timers) return [];
  const rows = timers.filter((timer) => timer.time_s > 0).map((timer) => [timer.name, seconds(timer.time_s), timer.gflops?.toPrecision(4) ?? ""]);
  return [section("breakdown", "Where the average rank's time goes", table(["part", "time", "Gflop/s"], rows))];
}

function criticalPath({ critical_path: path, time_s: total }: Result, gantt: Gantt): HTMLElement {
  const bar = el("div", { className: "split" });
  const legend = el("div", { className: "legend" });
  PARTS.forEach((part, i) => {
    const length = path[`${part}_s`];
    const fill = background(PART_FILLS[i]!);
    if (length > 0) {
      bar.append(styled(el("div", { title: part }), { flexGrow: String(length / total), background: fill }));
      legend.append(el("span", {}, swatch(fill), `${part} `, el("b", {}, percent(length / total)), ` ${seconds(length)}`));
    }
  });
  const steps = path.steps.slice(0, 3).map((step) => [
    button(step.what, () => {
      gantt.showTime((step.start_s - step.duration_s / 10) * PICOSECONDS, (step.start_s + 1.1 * step.duration_s) * PICOSECONDS);
      gantt.element.scrollIntoView({ block: "nearest" });
    }, { className: "link" }),
    seconds(step.duration_s), seconds(step.start_s),
  ]);
  return section("path", "Critical path", bar, legend, steps.length > 0 && table(["longest steps", "duration", "start"], steps));
}

function flowList(flows: Flow[]): string {
  return flows.slice(0, 2).map(({ from, to }) => `${from} → ${to}`).join(", ") + (flows.length > 2 ? "…" : "");
}

function hotspots(result: Result, gantt: Gantt): HTMLElement {
  const rows = result.hotspots.slice(0, ROWS_SHOWN).map((h) => [
    button(h.to ? `${h.port} (to ${h.to})` : h.port, () => gantt.showPlace(h.port), { className: "link" }), seconds(h.delay_s), flowList(h.flows),
    h.victims.length > 0 ? `${seconds(h.victim_delay_s)}: ${flowList(h.victims)}` : "none",
  ]);
  const totals = `${seconds(result.network_wait_s)} of waiting in the network, and ${seconds(result.sender_queue_s)} more in senders' queues.`;
  return section("hotspots", "Hotspots", rows.length > 0 && table(["port", "waiting caused", "flows that hold it", "victims, which never use it"], rows),
    faint(rows.length > 0 ? totals : "Nothing waited inside the network."));
}

export function remedies({ what_if: study }: Result): HTMLElement[] {
  if (!study) return [];
  const rows = study.remedies.map((r) => [
    r.change, r.failure ?? seconds(r.saved_s) + (r.within_spread ? ", which may be random noise" : ""),
    el("code", {}, shellWords(r.set.flatMap((setting) => ["--set", setting]))),
  ]);
  return [section("what-if", "What if", table(["change", study.measure === "time_s" ? "time saved" : "mean latency saved", "to try it"], rows))];
}

export function howToRepeat({ result, command, version, model }: Data): HTMLElement {
  const figures = Object.entries({ ...result.metrics, ...result.faults }).map(([name, value]) => [name, String(Number(value.toPrecision(6)))]);
  return section("repeat", "Repeat this run", command && el("pre", {}, command),
    faint(`Cutthrough ${version}, seed ${result.seed}.`),
    figures.length > 0 && el("details", {}, el("summary", {}, "The workload's metrics"), table(["metric", "value"], figures)),
    el("details", {}, el("summary", {}, "The resolved model"), el("pre", { id: "model" }, model)));
}
