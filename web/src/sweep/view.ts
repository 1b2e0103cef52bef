import { type Child, el, faint, section, toolbar } from "../dom";
import { count } from "../format";
import type { Mark } from "./chart";
import type { Point } from "./data";
import type { Result } from "./results";
import { CONFIRMED, type Design, type Goal, type Key, SCREENED, type Sweep, groupBy } from "./sweep";

/** A key that is held at ANY has no fixed value: each mark is the best design over all its values. */
const ANY = -1;

export function select(label: string, names: string[], chosen: number, choose: (index: number) => void): HTMLElement {
  const list = el("select", { name: label }, ...names.map((name) => el("option", {}, name)));
  list.selectedIndex = chosen;
  list.addEventListener("change", () => choose(list.selectedIndex));
  return el("label", {}, el("span", {}, label), list);
}

/** A View is what the plots share: the goal that the reader has chosen, and the values of the keys that are not on their axes. */
export class View {
  best: Design | undefined;
  private held: number[] = [];
  /** The held values follow the best design until the reader sets them. */
  private isHeldByReader = false;
  /** The plots never mix a screened search's levels. */
  private stage = SCREENED;
  private readonly redraws: (() => void)[] = [];
  onChoose: (design: Design, point?: Point) => void = () => {};

  constructor(readonly sweep: Sweep, public goal: Goal) {
    this.aimAt(goal);
  }

  get result(): Result {
    return this.goal.result;
  }

  private aimAt(goal: Goal): void {
    const { sweep } = this;
    [this.goal, this.best] = [goal, sweep.best(goal)];
    // A search leaves most slices nearly empty.
    const start = sweep.search ? undefined : this.best;
    if (!this.isHeldByReader) this.held = sweep.allKeys.map((key) => start?.choice[key.index] ?? ANY);
  }

  holdAt(design: Design): void {
    [this.held, this.isHeldByReader] = [[...design.choice], true];
    if (this.sweep.level) this.stage = design.choice[this.sweep.level.index]!;
    this.redraw();
  }

  private redraw(): void {
    this.redraws.forEach((redraw) => redraw());
  }

  panel(id: string, title: string, content: () => Child[]): HTMLElement {
    return section(id, title, this.live(content));
  }

  /** Returns an element that is filled anew after each change. The control that had the focus keeps it. */
  live(content: () => Child[]): HTMLElement {
    const body = el("div");
    const redraw = (): void => {
      const focus = [...body.querySelectorAll("select")].find((list) => list === document.activeElement)?.name;
      body.replaceChildren(el("div", {}, ...content()));
      [...body.querySelectorAll("select")].find((list) => list.name === focus)?.focus({ preventScroll: true });
    };
    this.redraws.push(redraw);
    redraw();
    return body;
  }

  /** Returns a control, if there is a choice to make. */
  control<T extends { name: string } | undefined>(label: string, options: T[], chosen: T, choose: (option: T) => void): Child {
    return options.length > 1 && select(label, options.map((option) => option?.name ?? "none"), options.indexOf(chosen), (index) => {
      choose(options[index]!);
      this.redraw();
    });
  }

  resultControl(): Child {
    return this.control("result", this.sweep.results, this.result, (result) => this.aimAt(this.sweep.goalFor(result)));
  }

  directionControl(): Child {
    const directions = [{ name: "lowest" }, { name: "highest" }];
    return this.control("best is", directions, directions[Number(this.goal.maximises)]!, ({ name }) => this.aimAt({ result: this.result, maximises: name === "highest" }));
  }

  stageControl(stage: number, choose: (stage: number) => void): Child {
    const stages = [SCREENED, CONFIRMED].map((value) => ({ name: this.sweep.stageName(value), value }));
    return this.sweep.level && this.control("points", stages, stages[stage]!, ({ value }) => choose(value));
  }

  private others(axes: (Key | undefined)[]): Key[] {
    return this.sweep.keys.filter((key) => !axes.includes(key));
  }

  holdControls(...axes: (Key | undefined)[]): Child {
    const [{ search }, { result, maximises }] = [this.sweep, this.goal];
    const keys = this.others(axes);
    const controls = keys.map((key) => select(key.name, ["any", ...key.order.map((choice) => key.values[choice]!)], key.order.indexOf(this.held[key.index]!) + 1, (index) => {
      this.held[key.index] = key.order[index - 1] ?? ANY;
      this.isHeldByReader = true;
      this.redraw();
    }));
    const rule = `With a key at “any”, each mark shows the design of ${maximises ? "highest" : "lowest"} ${result.label}${search?.limits ? ", within the limits if there is one" : ""}. Neighbouring marks may differ in that key.`;
    const stage = this.stageControl(this.stage, (chosen) => (this.stage = chosen));
    return (keys.length > 0 || stage) && el("div", { className: "held" }, toolbar(keys.length > 0 && el("b", {}, "Other keys held at"), ...controls, stage), keys.some((key) => this.held[key.index] === ANY) && faint(rule));
  }

  heldAt(key: Key): number {
    return this.held[key.index]!;
  }

  /** Returns the design at each place on the axes that has one. */
  slice(...axes: (Key | undefined)[]): Design[] {
    const fixed = this.others(axes).filter((key) => this.held[key.index] !== ANY);
    const matching = this.sweep.at(this.stage).filter((design) => fixed.every((key) => design.choice[key.index] === this.held[key.index]));
    return groupBy(matching, (design) => axes.map((key) => key && design.choice[key.index]).join()).map((candidates) => this.sweep.bestOf(candidates, this.goal)!);
  }

  /** Returns a mark that describes its design under the pointer, and opens it on a click. */
  mark(design: Design, x: number, y: number, figures: () => string[], point?: Point): Mark {
    const { failures, points } = design;
    const failed = points.length > 1 ? `${failures.length} of ${count(points.length, "seed")} failed. ` : "";
    const failureLines = failures.slice(0, 1).map(({ status, reason }) => failed + [status, reason?.split("\n")[0]].filter(Boolean).join(": "));
    return {
      x, y, isHollow: failures.length + design.breaks.length > 0, choose: () => this.onChoose(design, point),
      describe: () => [...figures(), this.sweep.settings(design), ...failureLines, ...this.sweep.verdicts(design)].filter(Boolean),
    };
  }
}

/** Formats a design's result, with its range over seeds. */
export function describeResult(design: Design, result: Result): string {
  const spread = design.spread(result);
  if (!spread) return `no ${result.name}`;
  const range = spread.low < spread.high ? ` (${result.format(spread.low)} to ${result.format(spread.high)} over ${count(design.samples(result).length, "seed")})` : "";
  return `${result.name} ${result.format(spread.mean)}${range}`;
}
