// The keys. They act on the enlarged sample, else on the selection, else on the one under the cursor.

import { act, takeBack } from "./actions.js";
import { actOnSelection } from "./bar.js";
import { isAsking } from "./dialogs.js";
import { emit } from "./dom.js";
import { closePanel, panelView } from "./panel.js";
import { clearSelection, cursor, point, select, selected, toggle } from "./selection.js";
import { pictureSize, setPictureSize, shownViews } from "./view.js";
import { actOnViewed, closeViewer, isViewing, step, viewed } from "./viewer.js";
import selectors from "./selectors.js"; // made by assets.py

const DECISIONS = { k: "keep", d: "drop", delete: "drop", r: "relabel", m: "accept" };
const TYPING = "input:not([type=range], [type=checkbox], [type=radio]), textarea, select, [contenteditable]";

// Each handler returns false to leave the key to the page.
function inViewer(key, target) {
  if (key in DECISIONS) return actOnViewed(DECISIONS[key]);
  if (key === "arrowleft" || key === "arrowright") return void step(key === "arrowleft" ? -1 : 1);
  if (key === "escape" || (key === " " && !target.matches("button, video"))) return closeViewer();
  if (key === "s" && viewed().sheet.isOwn) return emit("like", [viewed()]);
  return false;
}

function inGrid(key, event, target) {
  const { view, item } = cursor.view?.root.isConnected ? cursor : {};
  const main = panelView() ?? shownViews().find(({ data }) => data.is_main);
  if (key === "escape") return selected.size ? clearSelection() : panelView() ? closePanel() : false;
  if ("+=-".includes(key)) return setPictureSize(pictureSize + (key === "-" ? -20 : 20));
  if (selected.size && key in DECISIONS) return actOnSelection(DECISIONS[key]);
  if (selected.size && key === "s") return emit("like", [...selected.values()]);
  const grid = view ?? main;
  if (key === "a" && grid?.sheet.isOwn) return select(grid, grid.current(grid.shown));

  // Arrows, Space and Enter belong to a control that has the focus, unless the mouse is on a picture.
  const isFree =
    (view && cursor.isByMouse) || !target.matches("button, a, input, summary, [role=slider], [role=radio]");
  const isArrow = key.startsWith("arrow");
  if (!item) return isFree && key === "arrowright" && main?.shown.length ? point(main, main.shown[0]) : false;
  if (key in DECISIONS)
    return act(DECISIONS[key], [item.sample], () => view.moveFrom(item, 1) || point(null, null));
  if (key === "x" && item.sample.sheet.isOwn) return toggle(view, item, event.shiftKey);
  if (key === "s" && item.sample.sheet.isOwn) return emit("like", [item.sample]);
  if (isFree && (key === " " || key === "enter")) return view.open(item);
  if (!isArrow || !(isFree || target.closest(".strips, .layers"))) return false;
  const across = view.sheet.has_pictures && view.data.layout !== "packed" ? view.columns : 1;
  return void view.moveFrom(item, { arrowleft: -1, arrowright: 1, arrowup: -across, arrowdown: across }[key]);
}

addEventListener(
  "keydown",
  (event) => {
    const [target, key] = [event.composedPath()[0], event.key?.toLowerCase()];
    const isUndo =
      key === "u" ? !event.ctrlKey && !event.metaKey : key === "z" && (event.ctrlKey || event.metaKey);
    if (!key || target.matches?.(TYPING) || isAsking() || document.querySelector(selectors.dialog)) return;
    if (!shownViews().length || (!isUndo && (event.ctrlKey || event.metaKey || event.altKey))) return;
    if (target.matches("[type=range]") && key.startsWith("arrow")) return;
    const isHeld = event.repeat && (isUndo || key in DECISIONS);
    const result =
      isHeld || (isUndo ? takeBack() : isViewing() ? inViewer(key, target) : inGrid(key, event, target));
    if (result !== false) (event.preventDefault(), event.stopPropagation());
  },
  true,
);

// Streamlit cannot see into a shadow root, and would take letters typed there for its own shortcuts.
document.body.addEventListener("keydown", (event) => {
  if (event.target.shadowRoot && event.composedPath()[0].matches(TYPING)) event.stopPropagation();
});
