// A gallery above the page: all of a strip, or the pictures most like some. Closing it returns to one's place.

import { ask } from "./channel.js";
import { tell } from "./dialogs.js";
import { count, cover, el, fill, iconButton, on } from "./dom.js";
import { Gallery } from "./gallery.js";
import { clearSelection, point } from "./selection.js";
import { views } from "./view.js";

const KEY = "the panel";
const MOST_EXAMPLES = 200;
const panel = el("div.cover.panel", { role: "dialog", tabIndex: -1 });
panel.onclick = (event) => event.target === panel && event.detail < 2 && closePanel();

export const panelView = () => views.get(KEY);

function openPanel(title, sheet, strip, query) {
  const gallery = new Gallery();
  const head = el("header", {}, el("h2", {}, title), iconButton("close", "Close (Esc)", closePanel));
  panel.ariaLabel = title;
  cover(fill(panel, el("div.sheet", {}, head, el("div.scroll", {}, gallery.root))), true);
  views.set(KEY, gallery);
  point(null, null);
  gallery.show({
    layout: "gallery",
    source: sheet.source,
    strips: [strip],
    query,
    order: "As listed",
    per_page: 60,
    is_main: true,
  });
}

export function closePanel() {
  if (!views.delete(KEY)) return;
  cover(panel, false);
  point(null, null);
}

on("browse", ({ title, sheet, strip: { ids, captions, colours } }) =>
  openPanel(title || count(ids.length, sheet.noun), sheet, { ids, captions, colours }),
);

on("like", async (samples) => {
  const [{ sheet, id }] = samples;
  const examples = samples.slice(0, MOST_EXAMPLES).map((sample) => sample.id);
  const { scores, error } = await ask(["like", sheet.source, examples], true);
  if (error) return tell(error);
  clearSelection();
  const title = `More like ${samples.length > 1 ? `these ${count(samples.length, sheet.noun)}` : id}`;
  const ids = sheet.ids.filter((each) => samples[0].isTest || !sheet.samples.get(each).isTest);
  openPanel(title, sheet, { ids }, { ranking: { name: "Most alike first", scores } });
});

on("other data", closePanel);
