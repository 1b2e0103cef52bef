import { el, faint, toolbar } from "../dom";
import { count } from "../format";
import { valueAxis } from "./axis";
import { type Mark, chart } from "./chart";
import { BLUE } from "./lines";
import { PagedTable, detailsColumn, keyColumn, resultColumn } from "./points";
import { type Result, distinguishing, moreOrLess } from "./results";
import { CONFIRMED, type Design, type Sweep } from "./sweep";
import { type View, describeResult } from "./view";
import { isSameAmount } from "./work";

const DOMINATED_COLOUR = "#b4bdca";
const ROWS = 10;

/** Returns the designs that no other dominates, in the order of the first objective. */
function frontOf(designs: Design[], objectives: Result[]): Design[] {
  const rows = designs.map((design) => {
    const [a = 0, b = 0, c = 0] = objectives.map((objective) => design.value(objective) * (objective.better === "higher" ? -1 : 1));
    return { design, a, b, c };
  });
  // In this order, whatever dominates a design comes before it.
  const front: typeof rows = [];
  for (const row of rows.toSorted((p, q) => p.a - q.a || p.b - q.b || p.c - q.c)) {
    if (!front.some(({ a, b, c }) => b <= row.b && c <= row.c && (a < row.a || b < row.b || c < row.c))) front.push(row);
  }
  return front.map((row) => row.design);
}

/** Says what a design saves and gives up, against the fastest on the front that does the same work, or else against the first. */
function tradeOff(sweep: Sweep, front: Design[], [speed, ...costs]: Result[], design: Design): string {
  const peer = sweep.rate ? front.find((other) => isSameAmount(other.work, design.work)) : front[0];
  const [base, measure] = peer && peer !== design ? [peer, sweep.time!] : [front[0]!, speed!];
  if (design === base) return sweep.rate ? `the highest ${speed!.label}` : "the fastest";
  const cost = costs.findLast((each) => design.value(each) < base.value(each));
  const against = sweep.rate ? ` than ${sweep.settings(base)}` : "";
  if (!cost) return `no cheaper${against}`;
  return `${cost.format(base.value(cost) - design.value(cost))} less for ${moreOrLess(design.value(measure), base.value(measure))} ${measure.label}${against}`;
}

function frontTable(view: View, front: Design[], objectives: Result[]): HTMLElement {
  const { sweep } = view;
  const figures = [...new Set([sweep.time!, ...objectives])].map((result) =>
    resultColumn(result, (design: Design) => design.value(result), distinguishing(result, front.map((design) => design.value(result)))));
  const trade = { name: "trade-off", cell: (design: Design) => tradeOff(sweep, front, objectives, design) };
  return new PagedTable<Design>([detailsColumn((design) => view.onChoose(design)), ...sweep.keys.map(keyColumn), ...figures, trade], ROWS, front).element;
}

export function pareto(view: View): HTMLElement | undefined {
  const { sweep } = view;
  // A model with no prices or powers may give zeros.
  const known = (...names: string[]): Result[] => names.flatMap((name) => sweep.result(name) ?? []).filter((result) => sweep.designs.some((design) => design.value(result) > 0));
  const [power, costs] = [known("mean_power_w"), known("price_usd", "total_cost_usd")];
  if (!sweep.time || power.length + costs.length === 0 || sweep.tried.length < 2) return undefined;
  const solve = (cost: Result | undefined, stage: number) => {
    const objectives = [sweep.rate ?? sweep.time!, ...power, ...(cost ? [cost] : [])];
    const designs = sweep.at(stage).filter((design) => design.failures.length === 0 && objectives.every((objective) => design.spread(objective)));
    const allowed = designs.filter((design) => design.breaks.length === 0);
    const front = frontOf(allowed, objectives);
    return { cost, stage, objectives, designs, allowed, front, list: frontTable(view, front, objectives) };
  };
  let solved = solve(costs[0], CONFIRMED);
  let againstPower = costs.length === 0;
  return view.panel("pareto", "Pareto front", () => {
    const { cost, stage, objectives, designs, allowed, front, list } = solved;
    const [x, y] = [againstPower ? power[0]! : cost!, objectives[0]!];
    const marks = (some: Design[], note: string): Mark[] =>
      some.map((design) => view.mark(design, design.value(x), design.value(y), () => [note, ...objectives.map((objective) => describeResult(design, objective))]));
    const axis = (objective: Result) => valueAxis(objective.label, designs.map((design) => design.value(objective)), objective.format);
    const onFront = new Set(front);
    const omitted = sweep.at(stage).length - designs.length;
    const infeasible = designs.filter((design) => design.breaks.length > 0);
    const which = [sweep.search?.limits && " within the limits", sweep.level && `, ${sweep.stageName(stage)},`].filter(Boolean).join("");
    const notes = [
      "A design is on the front, in blue, if no other design dominates it by being at least as good in all of these results, and better in one.",
      objectives.length > 2 && "A blue design that looks dominated in this plot is better in the third result.",
      omitted > 0 && `Left out for a failure or a missing result: ${count(omitted, "design")}.`,
      infeasible.length > 0 && `Hollow, and kept off the front for breaking a limit: ${count(infeasible.length, "design")}.`,
    ];
    return [
      el("p", {}, `${front.length.toLocaleString("en")} of ${count(allowed.length, "design")}${which} on the front of ${new Intl.ListFormat("en-GB").format(objectives.map((objective) => objective.name))}.`),
      toolbar(view.control("cost", costs, cost, (chosen) => (solved = solve(chosen, stage))), view.control("x axis", objectives.slice(1), x, (chosen) => (againstPower = chosen === power[0])),
        view.stageControl(stage, (chosen) => (solved = solve(cost, chosen)))),
      designs.length > 0 && el("div", {}, chart(axis(x), axis(y), [
        { colour: DOMINATED_COLOUR, marks: marks(infeasible, "infeasible") },
        { colour: DOMINATED_COLOUR, marks: marks(allowed.filter((design) => !onFront.has(design)), "dominated by another design") },
        { colour: BLUE, marks: marks(front, "on the front") },
      ]), list),
      faint(notes.filter(Boolean).join(" ")),
    ];
  });
}
