import { type Child, el, faint, toolbar } from "../dom";
import { count } from "../format";
import { influences } from "./influence";
import { isSaturated } from "./latency";
import { moreOrLess } from "./results";
import { subject } from "./simulated";
import { CONFIRMED, type Design, type Goal, type Key, SCREENED, type Sweep, behind, groupBy, isOK, least, most } from "./sweep";
import type { View } from "./view";
import { workCaveat, workNote } from "./work";

const KEYS_NAMED = 4;
const TERMS = "A point is one run. A design is one choice of a value for every varied key except the seed.";
const TITLES = new Map([["lowest time_s", "Fastest"], ["lowest price_usd", "Cheapest"], ["lowest mean_power_w", "Least power"], ["lowest energy_j", "Least energy"]]);

const names = (keys: Key[]): string => new Intl.ListFormat("en-GB").format(keys.map((key) => key.name));

export function headline(sweep: Sweep, view: View | undefined): string {
  const { search, points, designs } = sweep;
  if (points.length === 0) return "No point was run";
  if (!points.some(isOK)) return points.length === 1 ? "The only point failed" : `All ${count(points.length, "point")} failed`;
  if (search && !view?.best && sweep.level) return "No design was confirmed";
  if (search && !view?.best) return search.limits ? "No design tried met the limits" : "The search found no best design";
  if (!view?.best) return `${count(points.filter(isOK).length, "point")} finished, with no results`;
  const { result, maximises } = view.goal;
  const value = result.format(view.best.value(result));
  if (designs.length === 1 && !search) return result.name === "time_s" ? `Finished in ${value}` : `${result.label}: ${value}`;
  const title = TITLES.get(`${maximises ? "highest" : "lowest"} ${result.name}`) ?? `${maximises ? "Highest" : "Lowest"} ${result.label}`;
  return `${title}${search ? " found" : ""}: ${value}`;
}

/** Names the best design, and says by how much it leads. */
function winner(sweep: Sweep, best: Design, goal: Goal): string {
  const { result } = goal;
  const ranked = influences(sweep, result);
  const named = sweep.keys.filter((key) => ranked.findIndex((influence) => influence.key === key) < KEYS_NAMED || sweep.keys.length <= KEYS_NAMED);
  const rest = named.length < sweep.keys.length ? ` and ${count(sweep.keys.length - named.length, "more setting")}` : "";
  const others = sweep.search ? [] : sweep.candidates(goal).filter((design) => design !== best);
  const ties = others.filter((design) => behind(design, best, goal) === 0).length;
  const next = sweep.bestOf(others, goal);
  const margin = ties > 0 ? `, tied with ${count(ties, "other design")}`
    : next && behind(next, best, goal) > 0 && best.value(result) > 0 ? `; the next best has ${moreOrLess(next.value(result), best.value(result))}` : "";
  return `That is ${best.samples(result).length > 1 ? "the mean over seeds " : ""}with ${sweep.settings(best, named)}${rest}${margin}.`;
}

function lead(sweep: Sweep, best: Design, goal: Goal): string {
  const { result, maximises } = goal;
  if (sweep.keys.length === 0) return best.points.length > 1 ? `That is the mean of ${count(best.samples(result).length, "run")}.` : "";
  const ranked = influences(sweep, result);
  const [top, next] = ranked;
  const where = winner(sweep, best, goal);
  // A search tries too few of a key's values together to say by how much it matters.
  if (sweep.search) return top && top.size > 0 && next && top.key !== sweep.seed ? `${where} Among the points tried, ${top.key.name} matters most.` : where;

  const values = sweep.candidates(goal).map((design) => design.value(result));
  const unknown = sweep.keys.filter((key) => ranked.some((influence) => influence.key === key && influence.sets === 0));
  const known = sweep.keys.filter((key) => !unknown.includes(key));
  const gap = unknown.length > 0 ? ` ${names(unknown)} could not be compared: no two designs with a result differ only in ${unknown.length > 1 ? "one of those keys" : "that key"}.` : "";
  if (values.length > 1 && least(values) === most(values)) {
    const verdict = unknown.length === 0 ? ": no key changes it" : known.length > 0 ? `: it does not change with ${names(known)}` : "";
    return `Every design that finished has the same ${result.label}${verdict}.${gap}`;
  }
  if (!top || top.size <= 0) return where + gap;
  if (!next) return `${where} The worst is ${result.format(maximises ? least(values) : most(values))}.`;
  const among = unknown.length === 0 ? "" : ", of those that can be compared,";
  const rank = top.typical === next.typical ? `keys that matter most${among} are ${top.key.name} and ${next.key.name}: each` : `key that matters most${among} is ${top.key.name}: it`;
  return `${where} The ${rank} typically changes the ${result.label} by ${top.typical}.${gap}`;
}

/** Returns reasons to be cautious about the best design. */
function caveats(sweep: Sweep, best: Design, goal: Goal): string[] {
  const { result } = goal;
  const others = sweep.search ? [] : sweep.candidates(goal).filter((design) => design !== best);
  const own = best.spread(result);
  const overlaps = (design: Design): boolean => {
    const { low, high, mean } = design.spread(result)!;
    return mean !== own!.mean && low <= own!.high && high >= own!.low;
  };
  const close = others.filter(overlaps).length;
  const betterButFailed = others.filter((design) => behind(design, best, goal) < 0).length;
  return [
    !result.better && !(sweep.search && sweep.isOwnGoal(goal)) && sweep.designs.length > 1 && `Neither more nor less of ${result.name} is known to be better: choose above which is best.`,
    workCaveat(sweep, result),
    sweep.keys.some((key) => key.name === "network") && "The key network is the simulation's level of detail, so a level that looks better may only leave more out.",
    close > 0 && `The best design may be ahead by chance: its range over the seeds overlaps that of ${count(close, "other design")}.`,
    betterButFailed > 0 && `${count(betterButFailed, "design")} had a better mean, but failed with some seed.`,
    best.failures.length > 0 && `This design failed with ${best.failures.length} of its ${count(best.points.length, "seed")}.`,
    isSaturated(sweep, best) && "This design is saturated: it accepts less than it is offered, so its latency may grow with the run's length.",
    sweep.load && result.name === "accepted_load" && !isSaturated(sweep, best) && "This design is not saturated, so it may accept a higher load than was tried.",
  ].filter((caveat) => typeof caveat === "string");
}

/** Says how much of its space a search covered. */
function coverage(sweep: Sweep): string {
  const { tried, level } = sweep;
  const all = sweep.keys.reduce((product, key) => product * key.values.length, 1);
  const seen = `${tried.length.toLocaleString("en")} of ${count(all, "design")}`;
  const decided = sweep.at(CONFIRMED).length;
  const caveat = (sweep.search?.best ?? -1) >= 0 && decided < all ? ", so a better one may exist" : "";
  return level ? `It screened ${seen} at the ${level.values[SCREENED]} level, and ran the best ${decided.toLocaleString("en")} again at the ${level.values[CONFIRMED]} level${caveat}.`
    : `It tried ${seen}${caveat}.`;
}

/** The top of the page, which follows the reader's choice of result. */
export function summary(sweep: Sweep, view: View | undefined, banners: Child[]): HTMLElement {
  const { search, points, keys, seed } = sweep;
  const failed = groupBy(points.filter((point) => !isOK(point)), (point) => point.status);
  const tally = failed.map((same) => `${same.length.toLocaleString("en")} ${same[0]!.status}`).join(", ");
  const facts = [count(points.length, "point"), keys.length > 0 && count(keys.length, "key"), seed && count(seed.values.length, "seed"), tally];
  const first = failed[0]?.[0];
  const content = (): Child[] => {
    const sentence = view?.best ? lead(sweep, view.best, view.goal)
      : first && !points.some(isOK) && `The first ended as ${first.status}${first.reason ? `: ${first.reason.split("\n")[0]}` : "."}`;
    const doubts = view?.best ? caveats(sweep, view.best, view.goal) : [];
    const note = view?.best && workNote(sweep, view.result);
    return [
      el("h1", {}, headline(sweep, view)), sentence && el("p", { className: "lead" }, sentence), subject(sweep, view), note && el("p", {}, note),
      search && el("p", {}, `The search was to ${search.goal}${search.limits ? `, with ${search.limits.join(" and ")}` : ""}. ${coverage(sweep)}`),
      view?.best && search && !sweep.isOwnGoal(view.goal) && el("p", {}, "The design above is the best by your choice, of those that the search tried and accepted."),
      view && sweep.designs.length > 1 && toolbar(el("b", {}, "Rank the designs by"), view.resultControl(), view.directionControl()),
      faint(facts.filter(Boolean).join(" · "), keys.length > 0 && `. ${TERMS}`),
      doubts.length > 0 && el("p", { className: "notice" }, doubts.join(" ")),
    ];
  };
  return el("header", {}, el("p", { className: "brand" }, "Cutthrough"), view ? view.live(content) : el("div", {}, ...content()), ...banners);
}
