import type { Point } from "./data";
import { QUANTITY, type Quantity, parseQuantity } from "./quantity";
import type { Result } from "./results";
import type { Key, Sweep } from "./sweep";

type Test = (point: Point) => boolean;

export interface Filter {
  matches: Test;
  /** Why the text cannot be read. No point matches then. */
  problem?: string;
}

const CONDITION = /^([^\s,<>=!]+)\s*(<=|>=|!=|==|<|>|=)\s*/;
const BOUND = new RegExp(`^${QUANTITY}(?=$|[\\s,])`);

const squeezed = (text: string): string => text.replaceAll(/\s/g, "").toLowerCase();

/** Converting a unit may round a bound's last digit, so a figure this close counts as equal. */
const sign = (value: number, bound: number): number => (Math.abs(value - bound) <= 1e-12 * Math.abs(bound) ? 0 : Math.sign(value - bound));

function holds(relation: string, order: number): boolean {
  if (relation === "!=") return Math.abs(order) === 1;
  return (order === 0 && relation.endsWith("=")) || (order < 0 && relation.startsWith("<")) || (order > 0 && relation.startsWith(">"));
}

/** Reads a text such as `taper = 1, price_usd<600000 deadlock` from its start. */
class Reader {
  constructor(private readonly sweep: Sweep, private rest: string) {}

  private take(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(this.rest);
    this.rest = this.rest.slice(match?.[0].length ?? 0);
    return match;
  }

  tests(): Test[] {
    const tests: Test[] = [];
    while (this.take(/^(?:[\s,]|and\s)*/) && this.rest) {
      const [, name, relation] = this.take(CONDITION) ?? [];
      // A condition that is still being typed lets all points through.
      if (name && relation) tests.push(this.rest ? this.condition(name, relation) : () => true);
      else tests.push(this.word(this.take(/^[^\s,]+/)![0].toLowerCase()));
    }
    return tests;
  }

  private word(word: string): Test {
    const { sweep } = this;
    return (point) => [
      sweep.settings(point, sweep.allKeys), point.status, point.reason, ...sweep.verdicts(point), ...sweep.notes(point).flatMap(({ name, text }) => [name, text]),
    ].some((text) => text?.toLowerCase().includes(word));
  }

  private condition(name: string, relation: string): Test {
    const { allKeys, results } = this.sweep;
    const named = <T extends { name: string }>(all: T[]): T | undefined =>
      all.find((one) => one.name === name) ?? all.find((one) => `.${one.name}`.toLowerCase().endsWith(`.${name.toLowerCase()}`));
    const [key, result] = [named(allKeys), named(results)];
    if (key && result?.name !== name) return this.ofKey(key, relation);
    if (result) return this.ofResult(result, relation);
    if (name !== "status" || /[<>]/.test(relation)) throw new Error(`No key or result is named ${name}.`);
    const status = this.take(/^[^\s,]*/)![0];
    return (point) => (point.status === status) !== (relation === "!=");
  }

  private bound(name: string, unit: string): Quantity {
    const bound = parseQuantity(this.take(BOUND)?.[0] ?? "");
    if (!bound) throw new Error(`${name} must be compared with a number.`);
    if (bound.unit && bound.unit !== unit) throw new Error(`${name} is not in ${bound.unit}.`);
    return bound;
  }

  /** Takes the longest of a key's values with which the text begins, and returns its index or -1. Spaces do not count. */
  private takeValue(key: Key): number {
    const ends = [...this.rest.matchAll(/[\s,]|$/g)].map(({ index }) => index).toReversed();
    for (const end of ends) {
      const typed = this.rest.slice(0, end);
      const exact = key.values.findIndex((value) => value.replaceAll(/\s/g, "") === typed.replaceAll(/\s/g, ""));
      const choice = exact >= 0 || key.numbers ? exact : key.values.findIndex((value) => squeezed(value) === squeezed(typed));
      if (choice >= 0) {
        this.rest = this.rest.slice(end);
        return choice;
      }
    }
    return -1;
  }

  private ofKey(key: Key, relation: string): Test {
    const { name, index, numbers, values } = key;
    const isOrdering = /[<>]/.test(relation);
    // A list, as in taper=1,3, lets any of its values through.
    const chosen = new Set<number>();
    for (let choice = isOrdering ? -1 : this.takeValue(key); choice >= 0; choice = this.take(/^,\s*/) ? this.takeValue(key) : -1) chosen.add(choice);
    if (chosen.size > 0) return (point) => chosen.has(point.choice[index]!) !== (relation === "!=");
    if (!numbers) throw new Error(isOrdering ? `The values of ${name} are not numbers.` : `${name} has no such value.`);
    const bound = this.bound(name, values.map((value) => parseQuantity(value)?.unit).find(Boolean) ?? "");
    return (point) => holds(relation, sign(numbers[point.choice[index]!]!, bound.value));
  }

  private ofResult({ name, index, format }: Result, relation: string): Test {
    // A bare number is in the unit of results.csv. What the table shows for 1 gives that unit.
    const one = parseQuantity(format(1)) ?? { value: 1, unit: "" };
    const typed = this.bound(name, one.unit);
    const bound = typed.unit ? typed.value / one.value : typed.value;
    const isEquality = !/[<>]/.test(relation);
    return (point) => {
      const value = point.results[index] ?? NaN;
      return holds(relation, isEquality && format(value) === format(bound) ? 0 : sign(value, bound));
    };
  }
}

/** A point must pass all the words and conditions of a text. */
export function parseFilter(sweep: Sweep, text: string): Filter {
  try {
    const tests = new Reader(sweep, text).tests();
    return { matches: (point) => tests.every((test) => test(point)) };
  } catch (error) {
    return { matches: () => false, problem: (error as Error).message };
  }
}
