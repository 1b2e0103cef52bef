import { el } from "../dom";
import { count } from "../format";
import { valueAxis } from "./axis";
import { type Mark, chart } from "./chart";
import { BLUE } from "./lines";
import { designTable } from "./points";
import type { Result } from "./results";
import { CONFIRMED, type Design } from "./sweep";
import { type View, faint, figure, toolbar } from "./view";

const BEATEN = "#b4bdca";

/** Returns the designs that no other beats, in the order of the first aim. */
function frontOf(designs: Design[], aims: Result[]): Design[] {
  const rows = designs.map((design) => {
    const [a = 0, b = 0, c = 0] = aims.map((aim) => design.value(aim));
    return { design, a, b, c };
  });
  // In this order, whatever beats a design comes before it.
  const front: typeof rows = [];
  for (const row of rows.toSorted((p, q) => p.a - q.a || p.b - q.b || p.c - q.c)) {
    if (!front.some(({ a, b, c }) => b <= row.b && c <= row.c && (a < row.a || b < row.b || c < row.c))) front.push(row);
  }
  return front.map((row) => row.design);
}

export function pareto(view: View): HTMLElement | undefined {
  const { sweep } = view;
  // A model with no prices or powers may give zeros.
  const known = (...names: string[]): Result[] => names.flatMap((name) => sweep.result(name) ?? []).filter((result) => sweep.designs.some((design) => design.value(result) > 0));
  const [power, costs] = [known("mean_power_w"), known("total_cost_usd", "price_usd")];
  if (!sweep.time || power.length + costs.length === 0 || sweep.tried.length < 2) return undefined;
  const solve = (cost: Result | undefined, stage: number) => {
    const aims = [sweep.time!, ...power, ...(cost ? [cost] : [])];
    const designs = sweep.at(stage).filter((design) => design.failures.length === 0 && aims.every((aim) => design.spread(aim)));
    const allowed = designs.filter((design) => design.breaks.length === 0);
    const front = frontOf(allowed, aims);
    return { cost, stage, aims, designs, allowed, front, list: designTable(view, front, aims) };
  };
  let solved = solve(costs[0], CONFIRMED);
  let againstPower = costs.length === 0;
  return view.panel("pareto", "Pareto front", () => {
    const { cost, stage, aims, designs, allowed, front, list } = solved;
    const [x, y] = [againstPower ? power[0]! : cost!, aims[0]!];
    const marks = (some: Design[], note: string): Mark[] =>
      some.map((design) => view.mark(design, design.value(x), design.value(y), () => [note, ...aims.map((aim) => figure(design, aim))]));
    const axis = (aim: Result) => valueAxis(aim.name, designs.map((design) => design.value(aim)), aim.format);
    const [onFront, left] = [new Set(front), sweep.at(stage).length - designs.length];
    const barred = designs.filter((design) => design.breaks.length > 0);
    const which = [sweep.search?.limits && " within the limits", sweep.level && `, ${sweep.stageName(stage)},`].filter(Boolean).join("");
    const notes = [
      "A design is on the front, in blue, if no other is as low in all of these and lower in one.",
      aims.length > 2 && "A blue one that looks beaten here wins in the third.",
      left > 0 && `Left out for a failure or a missing result: ${count(left, "design")}.`,
      barred.length > 0 && `Hollow, and kept off the front for breaking a limit: ${count(barred.length, "design")}.`,
    ];
    return [
      el("p", {}, `${front.length.toLocaleString("en")} of ${count(allowed.length, "design")}${which} on the front of ${new Intl.ListFormat("en-GB").format(aims.map((aim) => aim.name))}.`),
      toolbar(view.control("cost", costs, cost, (chosen) => (solved = solve(chosen, stage))), view.control("across", aims.slice(1), x, (chosen) => (againstPower = chosen === power[0])),
        view.stageControl(stage, (chosen) => (solved = solve(cost, chosen)))),
      designs.length > 0 && el("div", { className: "halves" }, chart(axis(x), axis(y), [
        { colour: BEATEN, marks: marks(barred, "not allowed") },
        { colour: BEATEN, marks: marks(allowed.filter((design) => !onFront.has(design)), "beaten") },
        { colour: BLUE, marks: marks(front, "on the front") },
      ]), list),
      faint(notes.filter(Boolean).join(" ")),
    ];
  });
}
