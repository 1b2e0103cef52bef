/** Gives keys their actions. A key is named as in KeyboardEvent, after "Shift+" if it is an arrow that is pressed with Shift. */
export function onKeys(element: HTMLElement, actions: Record<string, () => void>): void {
  element.addEventListener("keydown", (event) => {
    const action = actions[event.shiftKey && event.key.startsWith("Arrow") ? `Shift+${event.key}` : event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  });
}

/** Returns actions for the four arrows, which call `move` with a direction. */
export function arrows(move: (dx: number, dy: number) => void, prefix = ""): Record<string, () => void> {
  const directions = { Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] } as const;
  return Object.fromEntries(Object.entries(directions).map(([name, [dx, dy]]) => [`${prefix}Arrow${name}`, () => move(dx, dy)]));
}

export const clamp = (value: number, least: number, most: number): number => Math.max(Math.min(value, most), least);
