// The top of the page. Its words and figures are the document's; this file only chooses their places, and draws bars.

import { type Data, PARTS, type Result, type Section, type Share } from "./data";
import { type Links, renderBlock, renderSection } from "./document";
import { el, faint, section, styled, swatch } from "./dom";
import { type Fill, IN_MPI, PART_FILLS, background } from "./palette";

/** So many of the workload's figures, the main ones, open the page. A few more join them, rather than have a panel of their own. */
const MAIN_FIGURES = 6;
const FEW_MORE = 2;
/** These sections make the first row of panels. */
const FIRST_PANELS = ["critical-path", "hotspots"];

export function summary({ document: sections, result }: Data, links: Links): HTMLElement[] {
  const metrics = sections.find(({ id }) => id === "metrics");
  const [main, rest] = splitMetrics(metrics);
  const [headline, ...opening] = sections.filter((s) => !s.title && s !== metrics).flatMap((s) => s.blocks.map((block) => ({ id: s.id, block })));
  const [, answer = "", facts = ""] = /^(.*?)(?:: (.*?))?\.?$/s.exec(headline?.block.paragraph?.text ?? "")!;
  document.title = `${answer} · Cutthrough`;
  const paragraphs = opening.map(({ id, block }) => Object.assign(renderBlock(block, links), { className: `of-${id}` }));
  // A finding's evidence may be a warning too.
  const warnings = (result.warnings ?? []).filter((warning) => !paragraphs.some((p) => p.textContent.toLowerCase().includes(warning.toLowerCase())));
  const header = el("header", {}, el("p", { className: "brand" }, "Cutthrough"), el("h1", {}, answer), faint(facts), main, ...paragraphs,
    ...warnings.map((warning) => el("p", { className: "notice" }, warning)));
  const panels = sections.filter((s) => s.title).concat(rest ?? [])
    .toSorted((a, b) => Number(FIRST_PANELS.includes(b.id)) - Number(FIRST_PANELS.includes(a.id))).map((s) => panel(s, result, links));
  return panels.length > 0 ? [header, el("div", { className: "panels" }, ...panels)] : [header];
}

/** The figures of the whole run come first, in a table of their own. The names of stages and jobs end in a colon. */
function splitMetrics(metrics?: Section): [main?: HTMLElement, rest?: Section] {
  if (!metrics) return [];
  const whole = metrics.blocks[0]?.table;
  const rows = whole && !whole.rows[0]![0]!.text.endsWith(":") ? whole.rows : [];
  const main = rows.length > MAIN_FIGURES + FEW_MORE ? MAIN_FIGURES : rows.length;
  const figures = rows.slice(0, main).map(([name, value]) => el("div", {}, el("dt", {}, name!.text), el("dd", {}, value!.text)));
  const blocks = rows.length === 0 ? metrics.blocks
    : [{ table: { rows: rows.slice(main) } }, ...metrics.blocks.slice(1)].filter((block) => block.table?.rows.length !== 0);
  return [figures.length > 0 ? el("dl", { id: "figures" }, ...figures) : undefined,
    blocks.length > 0 ? { id: "metrics", title: "More of the workload's figures", blocks } : undefined];
}

function panel(s: Section, result: Result, links: Links): HTMLElement {
  const shares = { "phases": result.phases, "call-sites": result.call_sites }[s.id];
  if (shares) {
    const used = SHARE_PARTS.filter(([, , key]) => shares.some((share) => share[key]));
    const bars = shares.map((share) => bar("share", used.map(([name, fill, key]) => [name, fill, share[key] ?? 0]), result.time_s));
    return renderSection(s, links, legend(used), bars);
  }
  const path = result.critical_path;
  if (s.id !== "critical-path" || !path) return renderSection(s, links);
  const parts = PARTS.map((part, i): Piece => [part, PART_FILLS[i]!, path[`${part}_s`]]).filter(([, , length]) => length > 0);
  return renderSection(s, links, el("div", {}, bar("split", parts, result.time_s), legend(parts)));
}

type Piece<Size = number> = [name: string, fill: Fill, size: Size];

const SHARE_PARTS: Piece<keyof Share>[] = [
  ["computing", PART_FILLS[PARTS.indexOf("compute")]!, "compute_s"], ["blocked", PART_FILLS[PARTS.indexOf("idle")]!, "blocked_s"], ["in MPI", IN_MPI, "mpi_s"],
];

function bar(className: string, pieces: Piece[], total: number): HTMLElement {
  return el("div", { className }, ...pieces.map(([title, fill, size]) =>
    styled(el("div", { title }), { width: `${total && (100 * size) / total}%`, background: background(fill) })));
}

function legend(pieces: Piece<unknown>[]): HTMLElement {
  return el("div", { className: "legend" }, ...pieces.map(([name, fill]) => el("span", {}, swatch(background(fill)), name)));
}

export function howToRepeat({ result, command, version, model }: Data): HTMLElement {
  return section("repeat", "Repeat this run", command && el("pre", {}, command), faint(`Cutthrough ${version}, seed ${result.seed}.`),
    el("details", {}, el("summary", {}, "The resolved model"), el("pre", { id: "model", tabIndex: 0 }, model)));
}
