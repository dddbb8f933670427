// The sample with the ring, large, with what is known about it and the nearest trusted samples.

import { act, actionButtons, decides } from "./actions.js";
import { drawCard, paintCard, paintDecision, shortName, withPicture } from "./card.js";
import { ask, server } from "./channel.js";
import { button, cover, el, emit, fill, iconButton, number, on } from "./dom.js";
import { confirmCards, qualityOf } from "./review.js";
import { clearSelection, cursor, point } from "./selection.js";

const DWELL_MS = 60;

// The buttons come first and are made once, so that no text moves them and no click falls between two sets.
const accept = decides(button("", () => actOnViewed("accept"), { symbol: "accept", key: "M" }));
const like = button("More like this", () => emit("like", [shown]), { symbol: "like", key: "S" });
const buttons = el(
  "div.decide",
  {},
  el("div", {}, actionButtons(actOnViewed, "keys")),
  el("div", {}, like, accept),
);
const [stage, about, badge, quality] = [el("div.stage"), el("div.about"), el("span.badge"), el("dd")];
const viewer = el("div.cover.viewer", { role: "dialog", tabIndex: -1 });
fill(viewer, el("div.sheet", {}, stage, el("aside.facts", {}, buttons, about)));
// `shown` is the item with the ring, or one of its neighbours while that is visited.
let shown, dwell;

export const isViewing = () => viewer.isConnected;
export const viewed = () => shown;

export function closeViewer() {
  if (!isViewing()) return;
  fill(stage);
  cover(viewer, false);
  server.alsoShown = [];
  cursor.item?.view.ring(cursor.item);
}

// Resolves to false at the end of the list. There is no ring while the next page is on its way.
export async function step(by) {
  const { item } = cursor;
  if (item && shown !== item) show(item);
  else if (item) return item.view.moveFrom(item, by, true);
  return true;
}

export async function actOnViewed(action) {
  if (!cursor.item || !(await act(action, [shown]))) return;
  const isAtEnd = !(await step(1)) && (!cursor.item || cursor.item === shown);
  if (isAtEnd) (point(null), closeViewer());
}

function show(item) {
  shown = item;
  const { table, view, id } = item;
  const image = el("img", { alt: id });
  image.onload = () =>
    image.style.setProperty("--side", `${Math.max(image.naturalWidth, image.naturalHeight)}px`);
  const [first, total] = [view?.page.first ?? 0, view?.page.total ?? view?.items.length];
  const place = view ? `${number(first + view.items.indexOf(item) + 1)} of ${number(total)}` : "A neighbour";
  fill(
    stage,
    table.hasPictures ? image : el("p", {}, item.text || id),
    iconButton("previous", "Previous (←)", () => step(-1)),
    iconButton("next", "Next (→)", () => step(1)),
    iconButton("close", "Close (Esc)", closeViewer),
    el("span.place", {}, place),
    badge,
  );
  if (table.hasPictures) withPicture(item, ({ address }) => address && !image.src && (image.src = address));
  [buttons.hidden, accept.hidden, viewer.ariaLabel] = [!table.isOwn, !item.advice, id];
  fill(accept.querySelector("span"), `Make it ${shortName(table, item.advice)}`);
  const known = el("dl", {}, qualityOf(item) && [el("dt", {}, "Label quality"), quality]);
  const near = el("div.near");
  fill(about, heading(item), near, known);
  paint();
  clearTimeout(dwell);
  dwell = setTimeout(async () => {
    const more = await ask(["details", table.name, id], true);
    if (shown === item && near.isConnected) addDetails(item, more, { image, known, near });
  }, DWELL_MS);
}

function addDetails({ table }, more, { image, known, near }) {
  if (more.picture) image.src = more.picture;
  if (more.clip)
    image.replaceWith(
      el("video", { src: more.clip, autoplay: true, muted: true, loop: true, controls: true }),
    );
  if (more.error || more.problem) near.before(el("p.reason.doubt", {}, more.error || more.problem));
  for (const [name, value] of more.facts ?? [])
    if (value) known.append(el("dt", {}, name), el("dd", {}, value));
  near.className = `near ${table.hasPictures ? "tiles" : "rows"}`;
  near.style.setProperty("--aspect", table.aspect);
  server.alsoShown = [shown];
  for (const [title, cards] of more.nearest ?? []) {
    const items = cards.map((card) => ({ ...card, table }));
    confirmCards(items);
    server.alsoShown.push(...items);
    const drawn = items.map((item) => drawCard(item, show, true));
    if (drawn.length) near.append(el("h3", {}, title), el("div.cards", {}, drawn));
  }
}

function heading({ id, label, caption, reason, flaw, copies, isTest, table }) {
  return el(
    "header",
    {},
    el("h2", {}, label || "No label"),
    el("p.file", {}, id),
    caption?.trim() && el("p.caption", {}, caption),
    reason && el("p.reason.doubt", {}, `Suspect: ${reason}`),
    flaw && el("p.reason", {}, flaw),
    copies?.length &&
      el("p.reason", {}, `The best of ${copies.length + 1} copies. Any decision drops the others.`),
    isTest &&
      table.isOwn &&
      el("p.reason", {}, "A test sample: a decision changes the export, and never a score."),
  );
}

function paint() {
  paintDecision(viewer, { item: shown, badge, score: quality });
  about.querySelectorAll(".card").forEach(paintCard);
}

on("open", () => {
  clearSelection();
  cover(viewer, true);
  show(cursor.item);
});
viewer.onclick = (event) => event.target === viewer && event.detail < 2 && closeViewer();
on("cursor", () => isViewing() && cursor.item && cursor.item !== shown && show(cursor.item));
on("change", () => isViewing() && paint());
on("like", closeViewer);
on("other data", closeViewer);
