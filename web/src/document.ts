// Lays out the document that Go's internal/analysis/summary has worded and formatted.

import type { Block, Cell, Section, Table } from "./data";
import { type Child, button, el, section, table } from "./dom";

/** Links takes the reader to a place or a time that a cell names. */
export interface Links {
  knows(name: string): boolean;
  /** `isFinding` is set for the place of a paragraph. That of a table is a port. */
  show(cell: Cell, isFinding: boolean): void;
}

const link = (label: string, cell: Cell, links: Links, isFinding = false): HTMLElement =>
  button(label, () => links.show(cell, isFinding), { className: "link" });
const isLinked = (cell: Cell, links?: Links): links is Links => links !== undefined && (cell.range !== undefined || links.knows(cell.place ?? ""));

function renderCell(cell: Cell, links?: Links): Child {
  if (cell.code) return el("code", {}, cell.text);
  return isLinked(cell, links) ? link(cell.text, cell, links) : cell.text;
}

/** A bar may follow each row. */
export function renderTable({ header = [], rows, shown, prose }: Table, links?: Links, bars: Child[] = []): HTMLElement {
  const element = table(header, rows.map((cells, i) => cells.map((cell) => renderCell(cell, links)).concat(bars.slice(i, i + 1))));
  element.classList.toggle("prose", Boolean(prose));
  const rest = [...element.querySelectorAll<HTMLElement>("tbody tr")].slice(shown ?? Infinity);
  if (rest.length === 0) return element;
  const fold = (hidden: boolean): void => {
    for (const row of rest) row.hidden = hidden;
    Object.assign(more, { textContent: hidden ? `${rest.length} more` : "Fewer", ariaExpanded: String(!hidden) });
  };
  const more = button("", () => fold(!rest[0]!.hidden), { className: "link more" });
  fold(true);
  return el("div", {}, element, more);
}

export function renderBlock({ paragraph, table: rows }: Block, links?: Links, bars?: Child[]): HTMLElement {
  if (!paragraph) return renderTable(rows!, links, bars);
  if (paragraph.code) return el("pre", {}, paragraph.text);
  const place = isLinked(paragraph, links) && el("span", {}, " ", link(`Show ${paragraph.place ?? "it"}`, paragraph, links, true));
  return el("p", {}, paragraph.text, place);
}

export function renderSection({ id, title = "", blocks }: Section, links: Links, picture?: Child, bars?: Child[]): HTMLElement {
  return section(id, title, picture, ...blocks.map((block) => renderBlock(block, links, bars)));
}
