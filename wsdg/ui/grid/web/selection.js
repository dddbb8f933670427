// Which samples the keys act on: the selected ones, or else the one under the cursor. All grids share both.

import { emit, on } from "./dom.js";

export const selected = new Map();
// `view` and `item` are where the ring is; `anchor` is where a shift-click's range begins.
export const cursor = { view: null, item: null, isByMouse: false };
export const anchor = { view: null, item: null };

export const isSelected = (sample) => sample.sheet.isOwn && selected.has(sample.id);

export function select(view, items, isOn = true) {
  for (const { sample } of items) {
    if (isOn) selected.set(sample.id, sample);
    else selected.delete(sample.id);
  }
  anchor.view = view;
  emit("change");
}

export function toggle(view, item, isRange) {
  const ends = [anchor.item, item].map((end) => view.items.indexOf(end));
  anchor.item = item;
  if (isRange && selected.size && !ends.includes(-1)) {
    select(view, view.items.slice(Math.min(...ends), Math.max(...ends) + 1));
  } else select(view, [item], !isSelected(item.sample));
}

export function clearSelection() {
  selected.clear();
  emit("change");
}

export function point(view, item, isByMouse = false) {
  Object.assign(cursor, { view: item && view, item, isByMouse });
  emit("cursor");
}

// Ticks outlast a grid's pages, filters and views, but not the app's page or its data.
let path = location.pathname;
on("reply", () => {
  if (path !== location.pathname) clearSelection();
  path = location.pathname;
});
on("other data", clearSelection);
