import { type Child, el, faint, section } from "../dom";
import { count } from "../format";
import type { Data, Phrase, Point } from "./data";
import { phraseList } from "./details";
import type { Key, Sweep } from "./sweep";
import type { View } from "./view";

/** These parts of a model come first, and the others are in a fold. */
const MAIN_PARTS = ["workload", "network", "nodes", "stream processor", "accelerator cards", "links", "level"];
const VALUES_LISTED = 12;

/** Returns the point whose model is described: the best, or else any that has loaded. */
const described = (sweep: Sweep, view: View | undefined): Point | undefined => view?.best?.first ?? sweep.points.find((point) => point.parts);

/** Says in a sentence what that point simulated. */
export function subject(sweep: Sweep, view: View | undefined): Child {
  const point = described(sweep, view);
  if (!point?.parts) return false;
  const [workload = "", network, level] = ["workload", "network", "level"].map((name) => sweep.part(point, name));
  const which = sweep.keys.length === 0 ? "It" : view?.best ? "The best design" : "The first design";
  return el("p", {}, `${which} was simulated at the ${level} level, on ${network}, running ${workload.split(". ")[0]}.`);
}

function listValues({ values }: Key): string {
  return values.length <= VALUES_LISTED ? values.join(", ") : `${values.slice(0, VALUES_LISTED - 2).join(", ")}, …, ${values.at(-1)} (${count(values.length, "value")})`;
}

/** Says how a part of the model differs between designs, or gives "" if it does not. */
function variation(sweep: Sweep, name: string): string {
  const loaded = sweep.designs.filter((design) => design.first.parts);
  const texts = new Map(loaded.map((design) => [design, sweep.part(design.first, name)]));
  if (new Set(texts.values()).size < 2) return "";
  const keys = sweep.keys.filter((key) => sweep.setsAlong(key, loaded).some((set) => set.some((design) => texts.get(design) !== texts.get(set[0]!))));
  return keys.length > 0 ? ` (changes with ${keys.map((key) => key.name).join(", ")})` : " (differs between points)";
}

export function simulated(sweep: Sweep, view: View | undefined, { inputs, settings }: Data): Child {
  if (!inputs && !sweep.points.some((point) => point.parts)) return false;
  const variations = new Map<string, string>();
  const entry = ({ name, text }: Phrase) => {
    if (!variations.has(name)) variations.set(name, variation(sweep, name));
    return { name, text: el("span", {}, text, el("span", { className: "faint" }, variations.get(name))) };
  };
  const given = phraseList([
    ...(inputs ? [{ name: "inputs", text: inputs.join(", ") }] : []), ...(settings ? [{ name: "settings", text: settings.join(", ") }] : []),
    { name: "varied", text: el("div", {}, ...sweep.allKeys.map((key) => el("div", {}, el("b", {}, key.name), ` = ${listValues(key)}`))) },
  ]);
  const fold = el("details");
  const model = (): Child[] => {
    const point = described(sweep, view);
    if (!point?.parts) return [faint("No point got far enough to describe its machine.")];
    const parts = sweep.parts(point);
    fold.replaceChildren(el("summary", {}, "The rest of the machine"), phraseList(parts.filter(({ name }) => !MAIN_PARTS.includes(name)).map(entry)));
    return [
      sweep.keys.length > 0 && el("h3", {}, `With ${sweep.settings(point)}`),
      phraseList(MAIN_PARTS.flatMap((name) => parts.filter((part) => part.name === name)).map(entry)), fold,
    ];
  };
  return section("simulated", "What was simulated", given, view ? view.live(model) : el("div", {}, ...model()));
}
