// The bar that floats over the page while samples are selected.

import { act, actionButtons, decides } from "./actions.js";
import { button, el, emit, fill, iconButton, layers, number, on } from "./dom.js";
import { anchor, clearSelection, isSelected, point, select, selected } from "./selection.js";

const bar = layers.appendChild(el("div.bar", { role: "toolbar", ariaLabel: "Selection", hidden: true }));

// Afterwards no picture is under the cursor, so a second key in quick succession finds nothing to act on.
export function actOnSelection(action) {
  act(action, [...selected.values()], () => (clearSelection(), point(null, null)));
}

function widen(label, items) {
  const isWider = items?.some(({ sample }) => !isSelected(sample));
  return isWider && button(label, () => select(anchor.view, items), { kind: "quiet" });
}

on("change", () => {
  bar.hidden = !selected.size;
  if (bar.hidden) return;
  const { view } = anchor;
  const [shown, items] = view.root.isConnected ? [view.current(view.shown), view.current(view.items)] : [];
  fill(
    bar,
    iconButton("close", "Clear the selection (Esc)", clearSelection),
    el("b", {}, `${number(selected.size)} selected`),
    widen("This page", shown),
    items?.length > shown?.length && widen(`All ${number(items.length)}`, items),
    el("div.whole", {}, actionButtons(actOnSelection, "keys")),
    [...selected.values()].some((sample) => sample.advice) &&
      decides(button("As suggested", () => actOnSelection("accept"), { symbol: "accept", key: "M" })),
    button("More like these", () => emit("like", [...selected.values()]), { symbol: "like", kind: "quiet" }),
  );
});
