import type { Data, KeyData, Point, Search } from "./data";
import { type Result, resultNamed } from "./results";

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

  /** Returns the mean over seeds, or NaN. */
  value(result: Result): number {
    return this.spread(result)?.mean ?? NaN;
  }
}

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
  readonly warnings: string[];
  /** The results that some finished point has. */
  readonly results: Result[];
  /** The key that sets the load of open-loop traffic. */
  readonly load: Key | undefined;
  /** What designs are ranked by, and whether more of it is better. */
  readonly measure: Result | undefined;
  readonly maximises: boolean;
  readonly best: Design | undefined;

  constructor({ keys = [], results = [], points = [], search, warnings = [] }: Data) {
    this.warnings = warnings;
    this.points = points;
    this.search = search;
    this.allKeys = keys.map((key, index) => ({ ...key, index, order: [...key.values.keys()].toSorted((a, b) => (key.numbers ? key.numbers[a]! - key.numbers[b]! : 0)) }));
    this.seed = this.allKeys.find((key) => key.name === "seed");
    this.level = search?.screened ? this.allKeys.at(-1) : undefined;
    this.keys = this.allKeys.filter((key) => key !== this.seed && key !== this.level && key.values.length > 1);
    this.designs = groupBy(points, ({ choice }) => choice.filter((_, k) => k !== this.seed?.index).join()).map((same) => new Design(same));
    this.tried = this.at(SCREENED);
    this.results = results.map(resultNamed).filter((result) => this.designs.some((design) => design.spread(result)));
    this.load = this.isTraffic ? this.keys.find((key) => key.numbers && /(^|[._])load$/.test(key.name)) : undefined;

    const [verb = "", goalName = ""] = search?.goal.split(" ") ?? [];
    const goal = this.result(goalName);
    this.measure = goal ?? (this.load && this.result("accepted_load")) ?? this.time ?? this.results[0];
    this.maximises = goal ? verb.startsWith("max") : this.measure?.name === "accepted_load";
    this.best = search ? this.designOf(points[search.best]) : this.bestOf(this.designs.filter((design) => this.measure && design.spread(this.measure)));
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

  /** A design that fails with some seed ranks after all that never do, and one that breaks a limit after those. */
  bestOf(designs: Design[]): Design | undefined {
    const score = (design: Design): number => (this.measure ? design.value(this.measure) * (this.maximises ? -1 : 1) : NaN);
    const tier = (design: Design): number => (Number.isNaN(score(design)) ? 3 : design.breaks.length > 0 ? 2 : Math.min(design.failures.length, 1));
    return designs.reduce((best, design) => ((tier(design) - tier(best) || score(design) - score(best)) < 0 ? design : best), designs[0]!);
  }

  settings({ choice }: Design | Point, keys = this.keys): string {
    return keys.map((key) => `${key.name} = ${key.values[choice[key.index]!]}`).join(", ");
  }
}
