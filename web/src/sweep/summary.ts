import { el, faint } from "../dom";
import { count } from "../format";
import type { Influence } from "./influence";
import { isSaturated } from "./latency";
import type { Result } from "./results";
import { CONFIRMED, type Design, SCREENED, type Sweep, groupBy, isOK, least, most } from "./sweep";

const KEYS_NAMED = 4;
const TERMS = "A point is one run. A design is one choice of a value for every varied key except the seed.";
const TITLES = new Map([
  ["lowest time_s", "Fastest"], ["lowest price_usd", "Cheapest"], ["lowest total_cost_usd", "Lowest total cost"], ["lowest mean_power_w", "Least power"],
  ["lowest energy_j", "Least energy"], ["lowest mean_latency_s", "Lowest mean latency"], ["highest accepted_load", "Highest accepted load"],
]);

export function headline(sweep: Sweep): string {
  const { best, measure, search, points, designs } = sweep;
  if (points.length === 0) return "No point was run";
  if (!points.some(isOK)) return points.length === 1 ? "The only point failed" : `All ${count(points.length, "point")} failed`;
  if (search && !best && sweep.level) return "No design was confirmed";
  if (search && !best) return search.limits ? "No design tried met the limits" : "The search found no best design";
  if (!best || !measure) return `${count(points.filter(isOK).length, "point")} finished, with no results`;
  const value = measure.format(best.value(measure));
  if (designs.length === 1 && !search) return measure.name === "time_s" ? `Finished in ${value}` : `${measure.name}: ${value}`;
  const objective = `${sweep.maximises ? "highest" : "lowest"} ${measure.name}`;
  return `${TITLES.get(objective) ?? objective[0]!.toUpperCase() + objective.slice(1)}${search ? " found" : ""}: ${value}`;
}

function lead(sweep: Sweep, best: Design, measure: Result, ranked: Influence[]): string {
  const values = sweep.designs.flatMap((design) => design.spread(measure)?.mean ?? []);
  const worst = sweep.maximises ? least(values) : most(values);
  if (sweep.keys.length === 0) return best.points.length > 1 ? `That is the mean of ${count(best.samples(measure).length, "run")}.` : "";
  if (values.length > 1 && least(values) === most(values) && !sweep.search) return `Every design that finished has the same ${measure.name}: no key changes it.`;
  const ties = sweep.search ? 0 : values.filter((value) => value === best.value(measure)).length - 1;
  const named = sweep.keys.filter((key) => ranked.findIndex((influence) => influence.key === key) < KEYS_NAMED || sweep.keys.length <= KEYS_NAMED);
  const rest = named.length < sweep.keys.length ? ` and ${count(sweep.keys.length - named.length, "more setting")}` : "";
  const where = `That is ${best.samples(measure).length > 1 ? "the mean over seeds " : ""}with ${sweep.settings(best, named)}${rest}${ties > 0 ? `, tied with ${count(ties, "other design")}` : ""}.`;
  const [top, next] = ranked;
  if (!top || top.size <= 0) return where;
  // A search tries too few of a key's values together to say by how much it matters.
  if (sweep.search) return next && top.key !== sweep.seed ? `${where} Among the points tried, ${top.key.name} matters most.` : where;
  if (!next) return `${where} The worst is ${measure.format(worst)}.`;
  const among = ranked.every(({ sets }) => sets > 0) ? "" : ", of those that can be compared,";
  const rank = top.typical === next.typical ? `keys that matter most${among} are ${top.key.name} and ${next.key.name}: each` : `key that matters most${among} is ${top.key.name}: it`;
  return `${where} The ${rank} typically changes ${measure.name} by ${top.typical}.`;
}

/** Returns reasons to be cautious about the best design. */
function caveats(sweep: Sweep, best: Design, measure: Result): string[] {
  const others = sweep.search ? [] : sweep.designs.filter((design) => design !== best && design.spread(measure));
  const own = best.spread(measure);
  const overlaps = (design: Design): boolean => {
    const { low, high, mean } = design.spread(measure)!;
    return mean !== own!.mean && low <= own!.high && high >= own!.low;
  };
  const isBetter = (design: Design): boolean => (design.value(measure) - own!.mean) * (sweep.maximises ? 1 : -1) > 0;
  const close = others.filter(overlaps).length;
  const betterButFailed = others.filter(isBetter).length;
  return [
    close > 0 && `The best design may be ahead by chance: its range over the seeds overlaps that of ${count(close, "other design")}.`,
    betterButFailed > 0 && `${count(betterButFailed, "design")} had a better mean, but failed with some seed.`,
    best.failures.length > 0 && `This design failed with ${best.failures.length} of its ${count(best.points.length, "seed")}.`,
    isSaturated(sweep, best) && "This design is saturated: it accepts less than it is offered, so its latency may grow with the run's length.",
    sweep.load && measure.name === "accepted_load" && !isSaturated(sweep, best) && "This design is not saturated, so it may accept a higher load than was tried.",
  ].filter((caveat) => typeof caveat === "string");
}

/** Says how much of its space a search covered. */
function coverage(sweep: Sweep): string {
  const { tried, level } = sweep;
  const all = sweep.keys.reduce((product, key) => product * key.values.length, 1);
  const seen = `${tried.length.toLocaleString("en")} of ${count(all, "design")}`;
  const decided = sweep.at(CONFIRMED).length;
  const caveat = sweep.best && decided < all ? ", so a better one may exist" : "";
  return level ? `It screened ${seen} at the ${level.values[SCREENED]} level, and ran the best ${decided.toLocaleString("en")} again at the ${level.values[CONFIRMED]} level${caveat}.`
    : `It tried ${seen}${caveat}.`;
}

/** The top of the page. */
export function summary(sweep: Sweep, ranked: Influence[]): HTMLElement {
  const { best, measure, search, points, keys, seed } = sweep;
  const failed = groupBy(points.filter((point) => !isOK(point)), (point) => point.status);
  const tally = failed.map((same) => `${same.length.toLocaleString("en")} ${same[0]!.status}`).join(", ");
  const facts = [count(points.length, "point"), keys.length > 0 && count(keys.length, "key"), seed && count(seed.values.length, "seed"), tally];
  const first = failed[0]?.[0];
  const sentence = best && measure ? lead(sweep, best, measure, ranked)
    : first && !points.some(isOK) && `The first ended as ${first.status}${first.reason ? `: ${first.reason.split("\n")[0]}` : "."}`;
  return el("header", {},
    el("p", { className: "brand" }, "Cutthrough"), el("h1", {}, headline(sweep)), faint(facts.filter(Boolean).join(" · ")),
    sentence && el("p", { className: "lead" }, sentence), keys.length > 0 && faint(TERMS),
    search && el("p", {}, `The search was to ${search.goal}${search.limits ? `, with ${search.limits.join(" and ")}` : ""}. ${coverage(sweep)}`),
    ...[...(best && measure ? caveats(sweep, best, measure) : []), ...sweep.warnings].map((caveat) => el("p", { className: "notice" }, caveat)));
}
