import type { KernelData, Section, StreamData } from "./data";
import { renderBlock } from "./document";
import { el, faint, section, swatch } from "./dom";

/** An SVG inside an image can neither run a script nor load anything, so no string becomes the page's own markup. */
function picture(svg: string, alt: string): HTMLElement {
  return el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });
}

const subsection = ({ title, blocks }: Section): HTMLElement[] => [el("h3", {}, title), ...blocks.map((block) => renderBlock(block))];

export function stream({ title, figures, roofline, kernels }: StreamData): HTMLElement {
  return section("stream", title,
    el("div", { className: "pair" }, el("div", {}, ...figures.flatMap(subsection)),
      roofline !== null && el("div", { id: "roofline" }, picture(roofline.picture, "Roofline of one node"), faint(roofline.caption))),
    ...kernels.map(kernel));
}

function kernel(k: KernelData): HTMLElement {
  return el("div", { className: "kernel" }, ...subsection(k),
    el("div", { className: "legend" }, ...k.legend.map((kind) => el("span", {}, swatch(kind.colour, "swatch"), kind.text))),
    el("div", { className: "schedule", tabIndex: 0 }, picture(k.picture, `${k.title}: the schedule`)));
}
