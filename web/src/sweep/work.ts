import type { Result } from "./results";
import type { Sweep } from "./sweep";

/** This passes over the work that rounding and random draws add, as Go's sweep.workTolerance does. */
const TOLERANCE = 0.01;

export const isSameAmount = (a: number, b: number): boolean => Math.max(a, b) <= (1 + TOLERANCE) * Math.min(a, b);

function workDiffers(sweep: Sweep): string {
  const designs = sweep.tried.filter((design) => design.work > 0);
  const keys = sweep.keys.filter((key) => sweep.setsAlong(key, designs).some((set) => set.some((design) => !isSameAmount(design.work, set[0]!.work))));
  return keys.length > 0 ? `The amount of work changes with ${new Intl.ListFormat("en-GB").format(keys.map((key) => key.name))}` : "The designs do different work";
}

/** Says why the designs are ranked by a rate. */
export function workNote(sweep: Sweep, result: Result): string | false {
  return result === sweep.rate && `${workDiffers(sweep)}, so rates are compared, and not times.`;
}

/** Warns of a result that favours the smallest problem. */
export function workCaveat(sweep: Sweep, result: Result): string | false {
  const growsWithWork = result.better === "lower" && /_[sj]$/.test(result.name) && !result.name.endsWith("latency_s");
  const rate = result.name === "energy_j" ? sweep.result("flops_per_w") : sweep.rate;
  return sweep.workDiffers && growsWithWork && `${workDiffers(sweep)}, so the lowest ${result.label} may only be that of the smallest problem.${rate ? ` To compare rates, choose ${rate.name}.` : ""}`;
}
