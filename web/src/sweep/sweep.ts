import type { Data, KeyData, Phrase, Point, Search } from "./data";
import { type Result, resultOf } from "./results";

export interface Key extends KeyData {
  index: number;
  /** Indices of the values, in the order of an axis. */
  order: number[];
}

export interface Spread {
  mean: number;
  low: number;
  high: number;
}

/** What designs are ranked by, and whether more of it is better. */
export interface Goal {
  result: Result;
  maximises: boolean;
}

/** The choices of a screened search's level. */
export const [SCREENED, CONFIRMED] = [0, 1];

export const isOK = (point: Point): boolean => point.status === "ok";
export const least = (values: number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity);
export const most = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity);
export const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

export function groupBy<T>(items: T[], nameOf: (item: T) => string | number): T[][] {
  const found = new Map<string | number, T[]>();
  for (const item of items) {
    const name = nameOf(item);
    if (!found.has(name)) found.set(name, []);
    found.get(name)!.push(item);
  }
  return [...found.values()];
}

/** A design is the points that differ only in their seed. */
export class Design {
  readonly choice: number[];
  readonly failures: Point[];
  /** The limits that it breaks with some seed. */
  readonly breaks: string[];
  private readonly spreads: (Spread | undefined)[];

  constructor(readonly points: Point[]) {
    this.choice = points[0]!.choice;
    this.failures = points.filter((point) => !isOK(point));
    this.breaks = [...new Set(points.flatMap((point) => point.breaks ?? []))];
    this.spreads = points[0]!.results.map((_, index) => {
      const values = this.samples({ index });
      const [low, high] = [least(values), most(values)];
      // A sum's rounding must not break a tie between designs.
      return values.length === 0 ? undefined : { mean: low === high ? low : mean(values), low, high };
    });
  }

  samples({ index }: { index: number }): number[] {
    return this.points.filter(isOK).flatMap((point) => point.results[index] ?? []);
  }

  spread(result: Result): Spread | undefined {
    return this.spreads[result.index];
  }

  /** The point that stands for the design. */
  get first(): Point {
    return this.points.find(isOK) ?? this.points[0]!;
  }

  /** The mean size of its problem, or NaN. */
  get work(): number {
    return mean(this.points.filter(isOK).map((point) => point.work ?? NaN));
  }

  /** Returns the mean over seeds, or NaN. */
  value(result: Result): number {
    return this.spread(result)?.mean ?? NaN;
  }
}

/** Returns how much worse one design is than another, or NaN. */
export const behind = (a: Design, b: Design, { result, maximises }: Goal): number => (a.value(result) - b.value(result)) * (maximises ? -1 : 1);

export class Sweep {
  readonly points: Point[];
  readonly search: Search | undefined;
  readonly allKeys: Key[];
  /** The keys that tell designs apart. */
  readonly keys: Key[];
  readonly seed: Key | undefined;
  /** The network level of a screened search, which is not part of a design. */
  readonly level: Key | undefined;
  /** A design that was confirmed is here once for each level. */
  readonly designs: Design[];
  /** Each design once, and all at one level. */
  readonly tried: Design[];
  private readonly phrases: Phrase[];
  /** The results that some finished point has. */
  readonly results: Result[];
  /** The key that sets the load of open-loop traffic. */
  readonly load: Key | undefined;
  /** The goal of the search, or that by which the terminal's summary ranks a sweep. */
  readonly goal: Goal | undefined;
  readonly workDiffers: boolean;
  /** What takes the place of time where the work differs. */
  readonly rate: Result | undefined;

  constructor({ keys = [], results = [], points = [], phrases = [], search, measure = "", maximise = false, work }: Data) {
    this.phrases = phrases;
    this.points = points;
    this.search = search;
    this.allKeys = keys.map((key, index) => ({ ...key, index, order: [...key.values.keys()].toSorted((a, b) => (key.numbers ? key.numbers[a]! - key.numbers[b]! : 0)) }));
    this.seed = this.allKeys.find((key) => key.name === "seed");
    this.level = search?.screened ? this.allKeys.at(-1) : undefined;
    this.keys = this.allKeys.filter((key) => key !== this.seed && key !== this.level && key.values.length > 1);
    this.designs = groupBy(points, ({ choice }) => choice.filter((_, k) => k !== this.seed?.index).join()).map((same) => new Design(same));
    this.tried = this.at(SCREENED);
    this.results = results.map(resultOf).filter((result) => this.designs.some((design) => design.spread(result)));
    this.load = this.isTraffic ? this.keys.find((key) => key.numbers && /(^|[._])load$/.test(key.name)) : undefined;

    this.workDiffers = work.differs ?? false;
    this.rate = this.result(work.rate ?? "");
    const measured = this.result(measure);
    this.goal = measured ? { result: measured, maximises: maximise } : this.results[0] && this.goalFor(this.results[0]);
  }

  goalFor(result: Result): Goal {
    return result === this.goal?.result ? this.goal : { result, maximises: result.better === "higher" };
  }

  isOwnGoal({ result, maximises }: Goal): boolean {
    return result === this.goal?.result && maximises === this.goal.maximises;
  }

  /** Returns a point's machine, workload and level. */
  parts(point: Point): Phrase[] {
    return (point.parts ?? []).map((index) => this.phrases[index]!);
  }

  part(point: Point, name: string): string | undefined {
    return this.parts(point).find((part) => part.name === name)?.text;
  }

  /** Returns a point's limit, findings, assumptions and warnings. */
  notes(point: Point): Phrase[] {
    return (point.notes ?? []).map((index) => this.phrases[index]!);
  }

  /** Returns the sets of designs that differ in one key alone. */
  setsAlong(key: Key, designs: Design[]): Design[][] {
    return groupBy(designs, (design) => design.choice.map((choice, k) => (k === key.index || k === this.seed?.index ? 0 : choice)).join());
  }

  result(name: string): Result | undefined {
    return this.results.find((result) => result.name === name);
  }

  get isTraffic(): boolean {
    return Boolean(this.result("offered_load") && this.result("mean_latency_s"));
  }

  /** Traffic runs for as long as it is told to, so its latency takes the place of its time. */
  get time(): Result | undefined {
    return this.result(this.isTraffic ? "mean_latency_s" : "time_s");
  }

  /** Returns the designs at one level of a screened search, and otherwise all. */
  at(stage: number): Design[] {
    const { level } = this;
    return level ? this.designs.filter((design) => design.choice[level.index] === stage) : this.designs;
  }

  stageName(stage: number): string {
    return `${stage === SCREENED ? "screened" : "confirmed"} at the ${this.level?.values[stage]} level`;
  }

  /** Says how far a screened search took a point or a design. */
  stageReached(run: Design | Point): string | undefined {
    if (!this.level) return undefined;
    const passed = (run instanceof Design ? run.points : [run]).every((point) => isOK(point) && !point.breaks);
    return run.choice[this.level.index] === SCREENED ? "screened" : passed ? "confirmed" : "rejected";
  }

  /** Says how a search judged a point or a design. */
  verdicts(run: Design | Point): string[] {
    const { level } = this;
    const breaks = (run.breaks ?? []).map((limit) => `breaks ${limit}`);
    return level ? [...breaks, `${this.stageReached(run)} at the ${level.values[run.choice[level.index]!]} level`] : breaks;
  }

  designOf(point: Point | undefined): Design | undefined {
    return point && this.designs.find((design) => design.points.includes(point));
  }

  /** Returns the designs that can be the best. In a search, those are within its limits with every seed, and confirmed. */
  candidates({ result }: Goal): Design[] {
    return this.at(CONFIRMED).filter((design) => design.spread(result) && (!this.search || design.breaks.length + design.failures.length === 0));
  }

  best(goal: Goal): Design | undefined {
    return this.search && this.isOwnGoal(goal) ? this.designOf(this.points[this.search.best]) : this.bestOf(this.candidates(goal), goal);
  }

  /**
   * A design that fails with some seed ranks after all that never do, and one that breaks a limit after those.
   * The sweep's own goal breaks a tie, and then the price. Go's sweep.Ranking has the same rule.
   */
  bestOf(designs: Design[], goal: Goal): Design | undefined {
    const price = this.result("price_usd");
    const tier = (design: Design): number => (!design.spread(goal.result) ? 3 : design.breaks.length > 0 ? 2 : Math.min(design.failures.length, 1));
    const cost = (design: Design): number => (price && design.value(price)) || 0;
    const compare = (a: Design, b: Design): number => tier(a) - tier(b) || behind(a, b, goal) || behind(a, b, this.goal ?? goal) || cost(a) - cost(b);
    return designs.reduce((best, design) => (compare(design, best) < 0 ? design : best), designs[0]!);
  }

  settings({ choice }: Design | Point, keys = this.keys): string {
    return keys.map((key) => `${key.name} = ${key.values[choice[key.index]!]}`).join(", ");
  }
}
