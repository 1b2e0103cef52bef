import type { KernelData, StreamData } from "./data";
import { el, faint, section, styled, swatch, table } from "./dom";
import { count, scaled } from "./format";

const whole = (n: number): string => Math.round(n).toLocaleString("en");
const fourDigits = (n: number): string => n.toLocaleString("en", { maximumSignificantDigits: 4 });
const gigaflops = (rate: number): string => fourDigits(rate / 1e9);
/** Memory often serves under 1% of the references, so small shares keep their digits. */
const share = (part: number, all: number): string => (all && part / all).toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });

/** An SVG inside an image can neither run a script nor load anything, so no string becomes the page's own markup. */
function picture(svg: string, alt: string): HTMLElement {
  return el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });
}

const legendEntry = (colour: string, text: string): HTMLElement => el("span", {}, swatch(colour, "swatch"), text);

export function stream(data: StreamData | null): HTMLElement[] {
  if (!data) return [];
  return [section("stream", data.onCards ? "Kernels on the cards" : "Stream processor",
    el("div", { className: "pair" }, el("div", {}, ...(data.onCards ? traffic(data) : references(data)), ...arithmetic(data)),
      el("div", { id: "roofline" }, picture(data.roofline, "Roofline of one node"))),
    ...data.kernels.map((k) => kernel(k, data)))];
}

function references({ local, srf, memory, dram }: StreamData): HTMLElement[] {
  const all = local + srf + memory;
  const levels = [["local registers (LRF)", local, "#009e73"], ["stream registers (SRF)", srf, "#56b4e9"], ["memory", memory, "#d55e00"]] as const;
  const bar = levels.filter(([, words]) => words > 0)
    .map(([title, words, colour]) => styled(el("div", { title }), { flexGrow: String(words / all), background: colour }));
  return [el("h3", {}, "Data references"), el("div", { className: "split" }, ...bar),
    table(["served by", "words", "share"], levels.map(([name, words, colour]) => [legendEntry(colour, name), whole(words), share(words, all)])),
    faint(`DRAM moved ${count(Math.round(dram), "word")}, ${share(dram, memory)} of the words that memory served.`)];
}

function traffic({ memory, bus }: StreamData): HTMLElement[] {
  return [el("h3", {}, "Traffic"), table(["moved", "words"], [["loaded and stored by the host", whole(memory)], ["over the bus, both ways", whole(bus)]])];
}

function arithmetic({ useful, executed, peak, watts, onCards }: StreamData): HTMLElement[] {
  const rates = [["useful", useful], ["executed, with padding", executed], [onCards ? "peak of the hosts' cards" : "peak of the hosts used", peak]] as const;
  const power = watts > 0 && `${gigaflops(useful / watts)} useful Gflop/s per watt, at the whole machine's ${scaled(watts, ["W", "kW", "MW"], 4)}.`;
  return [el("h3", {}, "Arithmetic"),
    table(["rate", "Gflop/s", "of peak"], rates.map(([name, rate]) => [name, gigaflops(rate), share(rate, peak)])), faint(power)];
}

function kernel(k: KernelData, { registers, onCards }: StreamData): HTMLElement {
  return el("div", { className: "kernel" }, el("h3", {}, "Kernel ", el("code", {}, k.name)),
    table(["flops per iteration", "initiation interval", "lower bound", "limited by", "schedule length", "local registers"],
      [[whole(k.flops), count(k.interval, "cycle"), whole(k.least), k.bound, count(k.length, "cycle"), `${whole(k.registers)} of ${whole(registers)}`]]),
    faint(`The operation that each functional unit of ${onCards ? "an element" : "a cluster"} starts in each cycle of the interval:`),
    el("div", { className: "legend" }, ...k.legend.map((kind) => legendEntry(kind.colour, `${kind.name} ×${whole(kind.slots)}`))),
    el("div", { className: "schedule", tabIndex: 0 }, picture(k.picture, `Schedule of ${k.name}`)));
}
