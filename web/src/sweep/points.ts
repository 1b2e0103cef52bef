import { type Child, button, el, faint, section, table, toolbar } from "../dom";
import { count } from "../format";
import type { Point } from "./data";
import { parseFilter } from "./filter";
import type { Result } from "./results";
import { type Design, type Key, type Sweep, groupBy, isOK } from "./sweep";
import { select } from "./view";

export interface Column<Row> {
  name: string;
  title?: string;
  cell: (row: Row) => Child;
  /** What the column sorts by. Rows with NaN come last either way. */
  rank?: (row: Row) => number;
}

/** A table that sorts, and shows a page at a time so that a long table stays fast. */
export class PagedTable<Row> {
  readonly element = el("div", { className: "pages" });
  private rows: Row[] = [];
  private sorting?: { column: Column<Row>; sign: number };

  constructor(private readonly columns: Column<Row>[], private readonly length: number, rows: Row[]) {
    this.show(rows);
  }

  show(rows: Row[]): void {
    const { column, sign = 1 } = this.sorting ?? {};
    const rank = column?.rank;
    this.rows = rank ? rows.toSorted((a, b) => Number(Number.isNaN(rank(a))) - Number(Number.isNaN(rank(b))) || sign * (rank(a) - rank(b))) : rows;
    this.turn(0);
  }

  private turn(page: number): void {
    const { rows, columns, length, element } = this;
    const shown = rows.slice(page * length, (page + 1) * length);
    const head = columns.map((column) => {
      const sign = this.sorting?.column === column ? this.sorting.sign : 0;
      return !column.rank ? column.name : button(column.name + ["  ▾", "", "  ▴"][sign + 1], () => {
        this.sorting = { column, sign: -sign || 1 };
        this.show(rows);
      }, { className: "link", name: `by ${column.name}`, title: column.title ?? "" });
    });
    const range = `${(page * length + 1).toLocaleString("en")} to ${(page * length + shown.length).toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
    const step = (name: string, by: number, disabled: boolean): Child => button(name, () => this.turn(page + by), { name, disabled });
    const focus = [...element.querySelectorAll("button")].find((control) => control === document.activeElement)?.name;
    const scroll = element.firstElementChild?.scrollLeft ?? 0;
    element.replaceChildren(
      table(head, shown.map((row) => columns.map((column) => column.cell(row)))),
      rows.length > length ? toolbar(step("Previous", -1, page === 0), step("Next", 1, (page + 1) * length >= rows.length), range) : rows.length === 0 ? faint("None.") : "");
    if (scroll > 0) element.firstElementChild!.scrollLeft = scroll;
    // On the first or the last page, the other of Previous and Next takes the focus.
    const usable = [...element.querySelectorAll("button")].filter((control) => !control.disabled);
    if (focus) (usable.find((control) => control.name === focus) ?? usable.at(-1))?.focus({ preventScroll: true });
  }
}

export function keyColumn(key: Key): Column<Design | Point> {
  return { name: key.name, cell: ({ choice }) => key.values[choice[key.index]!], rank: ({ choice }) => key.numbers?.[choice[key.index]!] ?? choice[key.index]! };
}

export function resultColumn<Row>(result: Result, value: (row: Row) => number, format = result.format): Column<Row> {
  return { name: result.name, title: result.label, cell: (row) => format(value(row)), rank: value };
}

export const detailsColumn = <Row>(open: (row: Row) => void): Column<Row> => ({ name: "", cell: (row) => button("details", () => open(row), { className: "link open" }) });

/** A reason spills over the cells of the results, if those are empty. */
function statusCell(point: Point): Child {
  const reason = point.reason?.split("\n")[0];
  const className = point.results.every((value) => value === null) ? "reason alone" : "reason";
  return el("div", { className: "status" }, el("span", { className: isOK(point) ? "" : "failed" }, point.status), reason && el("span", { className, title: reason }, el("span", {}, reason)));
}

function verdictColumn(sweep: Sweep): Column<Point> {
  return {
    name: "search",
    cell: (point) => el("span", {}, sweep.stageReached(point), " ",
      point.breaks && el("span", { className: "failed", title: point.breaks.join(", ") }, "breaks a limit")),
    rank: (point) => (point.breaks ? 2 : 0) + (sweep.stageReached(point) === "confirmed" ? 0 : 1),
  };
}

export function pointTable(sweep: Sweep, open: (point: Point) => void): HTMLElement {
  const statuses = [...new Set(sweep.points.map((point) => point.status))];
  const pages = new PagedTable<Point>([
    detailsColumn(open), ...sweep.allKeys.map(keyColumn),
    { name: "status", cell: statusCell, rank: (point) => statuses.indexOf(point.status) },
    ...(sweep.level || sweep.search?.limits ? [verdictColumn(sweep)] : []),
    ...sweep.results.map((result) => resultColumn(result, (point: Point) => point.results[result.index] ?? NaN)),
  ], 25, sweep.points);

  let status: string | undefined;
  const search = el("input", { type: "search", placeholder: "Filter by words, key=value or time_s<10ms", ariaLabel: "Filter the points" });
  const outcome = el("span", { className: "faint", role: "status" });
  const filter = (): void => {
    const { matches, problem } = parseFilter(sweep, search.value);
    const rows = sweep.points.filter((point) => (status ?? point.status) === point.status && matches(point));
    outcome.textContent = problem ?? (rows.length < sweep.points.length ? `${rows.length.toLocaleString("en")} of ${count(sweep.points.length, "point")}` : "");
    pages.show(rows);
  };
  search.addEventListener("input", filter);
  const byStatus = statuses.length > 1 && select("status", ["all", ...statuses], 0, (index) => {
    status = statuses[index - 1];
    filter();
  });
  return section("points", "Points", toolbar(search, byStatus, outcome), pages.element);
}

export function failures(sweep: Sweep, open: (point: Point) => void): HTMLElement | false {
  const kinds = groupBy(sweep.points.filter((point) => !isOK(point)), (point) => `${point.status}\n${point.reason}`).toSorted((a, b) => b.length - a.length);
  const shared = (points: Point[]): Key[] => sweep.allKeys.filter(({ index, values }) => values.length > 1 && points.every(({ choice }) => choice[index] === points[0]!.choice[index]));
  const common = (points: Point[]): Child => shared(points).length > 0 && faint(`${points.length > 1 ? "All have" : "With"} ${sweep.settings(points[0]!, shared(points))}.`);
  return kinds.length > 0 && section("failures", "Failures", new PagedTable<Point[]>([
    { name: "how many", cell: (points) => button(count(points.length, "point"), () => open(points[0]!), { className: "link", title: "Show the first" }) },
    { name: "status", cell: ([first]) => el("span", { className: "failed" }, first!.status) },
    { name: "reason", cell: (points) => el("div", {}, points[0]!.reason?.split("\n")[0], common(points)) },
  ], 5, kinds).element);
}
