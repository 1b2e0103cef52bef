import { PARTS, type Result, type Share } from "./data";
import { el, faint, section, styled, table } from "./dom";
import { bytes, percent, seconds } from "./format";
import { PART_FILLS, background } from "./palette";

const ROWS_SHOWN = 10;

/** Where a recorded program's time goes, by its own phases and call sites. */
export function program({ call_sites: sites, phases, time_s: total }: Result): HTMLElement[] {
  if (!sites) return [];
  const rest = sites.slice(ROWS_SHOWN);
  const siteTable = (shares: Share[]): HTMLElement => shareTable("call site", "computing before the call", shares, total);
  return [section("program", "The program",
    faint("Times are means over the ranks. Time in MPI includes waiting for other ranks."),
    phases && shareTable("phase", "computing", phases, total), siteTable(sites.slice(0, ROWS_SHOWN)),
    rest.length > 0 && el("details", {}, el("summary", {}, `${rest.length} more`), siteTable(rest)))];
}

function shareTable(name: string, computing: string, shares: Share[], total: number): HTMLElement {
  const format = (time: number): string => `${seconds(time)} (${percent(total && time / total)})`;
  const ifBlocked = (cell: string): string[] => (shares.some((s) => s.blocked_s) ? [cell] : []);
  return table([name, "share of the run", computing, ...ifBlocked("blocked"), "in MPI", "calls", "sent"],
    shares.map((s) => [s.name, bar(s, total), format(s.compute_s), ...ifBlocked(format(s.blocked_s ?? 0)), format(s.mpi_s), s.calls.toLocaleString("en"), bytes(s.bytes)]));
}

function bar(share: Share, total: number): HTMLElement {
  const parts = [["compute", "computing", share.compute_s], ["idle", "blocked", share.blocked_s ?? 0], ["transfer", "in MPI", share.mpi_s]] as const;
  const pieces = parts.map(([part, title, time]) =>
    styled(el("div", { title }), { width: `${total && (100 * time) / total}%`, background: background(PART_FILLS[PARTS.indexOf(part)]!) }));
  return el("div", { className: "share" }, ...pieces);
}
