import type { ChartData } from "../data";
import { count } from "../format";
import type { Lane, Span } from "./lanes";

export interface Found {
  lanes: Lane[];
  matches: (lane: Lane, span: Span) => boolean;
  message: string;
}

/** Finds lanes by their names, and spans by their stage, their flow ("b -> d", "b ->", "-> d") or their block ("block 7"). */
export function search(chart: ChartData, all: Lane[], query: string): Found {
  const blockPattern = /\bblock\s*(\d+)\b/i;
  const block = blockPattern.exec(query)?.[1];
  const text = query.replace(blockPattern, "").replace(/\s*(->|→)\s*/, " -> ").replace(/^[\s,]+|[\s,]+$/g, "").toLowerCase();
  // A flow's hosts must match whole, so that n1 does not find n12.
  const isWanted = chart.subjects.map((subject) =>
    text.includes("->") ? ` ${subject.toLowerCase()} `.includes(` ${text} `) : !subject.includes(" -> ") && subject.toLowerCase().includes(text));
  const named = new Set(all.filter((lane) => `${lane.name} to ${lane.to ?? ""}`.toLowerCase().includes(text)));
  const matches = (lane: Lane, span: Span): boolean => (block === undefined || span.block === Number(block)) && (named.has(lane) || isWanted[span.subject]!);
  let spans = 0;
  const lanes = all.filter((lane) => {
    const own = lane.spans.filter((span) => matches(lane, span)).length;
    spans += own;
    return own > 0 || (block === undefined && named.has(lane));
  });
  const caveat = [chart.window, chart.close?.window ?? chart.window].some(([from, to]) => to - from < chart.duration) ? " Only the spans that were kept are searched." : "";
  const message = lanes.length > 0
    ? `Found ${count(spans, "span")} in ${count(lanes.length, "lane")}. Enter goes to the first.`
    : `Nothing matches "${query}". Search for a lane, a stage, a flow such as "a -> b", or "block 7".`;
  return { lanes, matches, message: message + caveat };
}
