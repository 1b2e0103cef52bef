import { button, el } from "../dom";
import { count } from "../format";
import type { Banner, Line, Point } from "./data";
import type { Sweep } from "./sweep";

const LINES_SHOWN = 3;

/** Returns a banner for each kind of finding, assumption and warning. Each line leads to the point whose words it has. */
export function banners(sweep: Sweep, all: Banner[], open: (point: Point) => void): HTMLElement[] {
  const paragraph = ({ text, points, example, varies }: Line): HTMLElement => {
    const point = sweep.points[example]!;
    const settings = sweep.settings(point, sweep.allKeys.filter((key) => key.values.length > 1));
    const many = points === sweep.points.length ? `all ${count(points, "point")}` : count(points, "point");
    const where = points === 1 ? settings || "1 point" : varies ? `${many}; these figures are for ${settings}` : many;
    return el("p", {}, `${text} `, button(`(${where})`, () => open(point), { className: "link" }));
  };
  return all.map(({ title, lines }) => el("div", { className: "notice banner" }, el("b", {}, title[0]!.toUpperCase() + title.slice(1).replaceAll("-", " ")), el("div", {},
    ...lines.slice(0, LINES_SHOWN).map((line) => paragraph(line)),
    lines.length > LINES_SHOWN && el("details", {}, el("summary", {}, `${lines.length - LINES_SHOWN} more`), ...lines.slice(LINES_SHOWN).map((line) => paragraph(line))))));
}
