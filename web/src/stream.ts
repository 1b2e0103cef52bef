import type { KernelData, StreamData } from "./data";
import { el, section, table } from "./dom";
import { count, scaled } from "./format";

const whole = (n: number): string => Math.round(n).toLocaleString("en");
const figure = (n: number): string => n.toLocaleString("en", { maximumSignificantDigits: 4 });
const gigaflops = (rate: number): string => figure(rate / 1e9);
/** Memory often serves under 1% of the references, so small shares keep their digits. */
const share = (part: number, all: number): string => (all && part / all).toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });

/** An image runs and loads nothing, so the page still parses no string as its own markup. */
function picture(svg: string, alt: string): HTMLElement {
  return el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });
}

function keyed(colour: string, text: string): HTMLElement {
  const swatch = el("i", { className: "swatch" });
  swatch.style.background = colour;
  return el("span", {}, swatch, text);
}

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
  const bar = levels.filter(([, words]) => words > 0).map(([title, words, colour]) => {
    const piece = el("div", { title });
    piece.style.flexGrow = String(words / all);
    piece.style.background = colour;
    return piece;
  });
  return [el("h3", {}, "References"), el("div", { className: "split" }, ...bar),
    table(["served by", "words", "share"], levels.map(([name, words, colour]) => [keyed(colour, name), whole(words), share(words, all)])),
    el("p", { className: "faint" }, `DRAM moved ${count(Math.round(dram), "word")}, ${share(dram, memory)} of those asked of memory.`)];
}

function traffic({ memory, bus }: StreamData): HTMLElement[] {
  return [el("h3", {}, "Traffic"), table(["moved", "words"], [["loaded and stored by the host", whole(memory)], ["over the bus, both ways", whole(bus)]])];
}

function arithmetic({ useful, executed, peak, watts, onCards }: StreamData): HTMLElement[] {
  const rates = [["useful", useful], ["executed, with padding", executed], [onCards ? "peak of the hosts' cards" : "peak of the hosts used", peak]] as const;
  const power = watts > 0 && `${gigaflops(useful / watts)} useful Gflop/s a watt, at the whole machine's ${scaled(watts, ["W", "kW", "MW"], 4)}.`;
  return [el("h3", {}, "Arithmetic"),
    table(["rate", "Gflop/s", "of peak"], rates.map(([name, rate]) => [name, gigaflops(rate), share(rate, peak)])), el("p", { className: "faint" }, power)];
}

function kernel(k: KernelData, { registers, onCards }: StreamData): HTMLElement {
  return el("div", { className: "kernel" }, el("h3", {}, "Kernel ", el("code", {}, k.name)),
    table(["flops an iteration", "interval", "least interval", "bound by", "length", "local registers"],
      [[whole(k.flops), count(k.interval, "cycle"), whole(k.least), k.bound, count(k.length, "cycle"), `${whole(k.registers)} of ${whole(registers)}`]]),
    el("p", { className: "faint" }, `What each unit of ${onCards ? "an element" : "a cluster"} begins in each cycle of the interval:`),
    el("div", { className: "legend" }, ...k.legend.map((kind) => keyed(kind.colour, `${kind.name} ×${whole(kind.slots)}`))),
    el("div", { className: "schedule", tabIndex: 0 }, picture(k.picture, `Schedule of ${k.name}`)));
}
