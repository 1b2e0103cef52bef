import { PARTS, type Result, type Share } from "./data";
import { el, section, table } from "./dom";
import { bytes, percent, seconds } from "./format";
import { PART_FILLS, background } from "./palette";

const ROWS_SHOWN = 10;

/** Where a recorded program's time goes, by its own phases and call sites. */
export function program({ call_sites: sites, phases, time_s: total }: Result): HTMLElement[] {
  if (!sites) return [];
  const rest = sites.slice(ROWS_SHOWN);
  const siteTable = (shares: Share[]): HTMLElement => shareTable("call site", "computing before", shares, total);
  return [section("program", "The program",
    el("p", { className: "faint" }, "A mean rank's time. That in MPI includes waiting for other ranks."),
    phases && shareTable("phase", "computing", phases, total), siteTable(sites.slice(0, ROWS_SHOWN)),
    rest.length > 0 && el("details", {}, el("summary", {}, `${rest.length} more`), siteTable(rest)))];
}

function shareTable(name: string, computing: string, shares: Share[], total: number): HTMLElement {
  const spell = (time: number): string => `${seconds(time)} (${percent(total && time / total)})`;
  const ifBlocked = (cell: string): string[] => (shares.some((s) => s.blocked_s) ? [cell] : []);
  return table([name, "share of the run", computing, ...ifBlocked("blocked"), "in MPI", "calls", "sent"],
    shares.map((s) => [s.name, bar(s, total), spell(s.compute_s), ...ifBlocked(spell(s.blocked_s ?? 0)), spell(s.mpi_s), s.calls.toLocaleString("en"), bytes(s.bytes)]));
}

function bar(share: Share, total: number): HTMLElement {
  const pieces = ([["compute", "computing", share.compute_s], ["idle", "blocked", share.blocked_s ?? 0], ["transfer", "in MPI", share.mpi_s]] as const).map(([part, title, time]) => {
    const piece = el("div", { title });
    piece.style.width = `${total && (100 * time) / total}%`;
    piece.style.background = background(PART_FILLS[PARTS.indexOf(part)]!);
    return piece;
  });
  return el("div", { className: "share" }, ...pieces);
}
