// One sample, large, with what is known about it and the nearest trusted samples. A decision moves on.

import { act, actionButtons, decides } from "./actions.js";
import { decisionText, drawCard, paintCard } from "./card.js";
import { ask } from "./channel.js";
import { button, cover, el, emit, fill, iconButton, number, on } from "./dom.js";
import { decisionOf } from "./review.js";
import { point } from "./selection.js";
import { shortName, withPicture } from "./sheets.js";

const REMEMBERED = 30;
const DWELL_MS = 60;

const [stage, facts, badge] = [el("div.stage"), el("aside.facts"), el("span.badge")];
const viewer = el("div.cover.viewer", { role: "dialog", tabIndex: -1 });
const details = new Map();
// `items[index]` is the place in the grid; `sample` differs from it during a visit to a neighbour.
let view, items, index, sample, dwell;

export const isViewing = () => viewer.isConnected;
export const viewed = () => sample;

export function closeViewer(isAtEnd = false) {
  if (!isViewing()) return;
  fill(stage);
  cover(viewer, false);
  if (isAtEnd || !view.items.includes(items[index])) point(null, null);
  else view.moveFrom(items[index], 0);
}

export function step(by) {
  const isVisiting = sample !== items[index].sample;
  if (!isVisiting && !items[index + by]) return false;
  if (!isVisiting) index += by;
  show(items[index].sample);
  return true;
}

export function actOnViewed(action) {
  act(action, [sample], () => step(1) || closeViewer(true));
}

function detailsOf({ sheet, id }) {
  const key = `${sheet.source} ${sheet.version} ${id}`;
  if (!details.has(key)) details.set(key, ask(["details", sheet.source, id], true));
  if (details.size > REMEMBERED) details.delete(details.keys().next().value);
  return details.get(key);
}

function show(shown) {
  sample = shown;
  const { sheet, id } = shown;
  const image = el("img", { alt: id });
  image.onload = () =>
    image.style.setProperty("--side", `${Math.max(image.naturalWidth, image.naturalHeight)}px`);
  const [back, forth] = [
    iconButton("previous", "Previous (←)", () => step(-1)),
    iconButton("next", "Next (→)", () => step(1)),
  ];
  const isVisiting = shown !== items[index].sample;
  [back.disabled, forth.disabled] = [!isVisiting && !index, !isVisiting && index === items.length - 1];
  const place = el(
    "span.place",
    {},
    isVisiting ? "A neighbour" : `${number(index + 1)} of ${number(items.length)}`,
  );
  fill(stage, sheet.has_pictures ? image : el("p", {}, shown.text || id), back, forth, place, badge);
  if (sheet.has_pictures) withPicture(shown, ({ address }) => address && !image.src && (image.src = address));
  viewer.ariaLabel = id;
  viewer.focus({ preventScroll: true });
  const [known, near] = [el("dl", {}, scores(shown)), el("div.near.tiles")];
  fill(facts, heading(shown), sheet.isOwn && buttons(shown), near, known);
  paint();
  clearTimeout(dwell);
  dwell = setTimeout(async () => {
    const more = await detailsOf(shown);
    if (sample !== shown || !isViewing()) return;
    addDetails(shown, more, { image, known, near });
    if (items[index + 1] && !more.clip) detailsOf(items[index + 1].sample);
  }, DWELL_MS);
}

function addDetails({ sheet }, more, { image, known, near }) {
  if (more.picture) image.src = more.picture;
  if (more.clip)
    image.replaceWith(
      el("video", { src: more.clip, autoplay: true, muted: true, loop: true, controls: true }),
    );
  if (more.error || more.problem) near.before(el("p.reason.doubt", {}, more.error || more.problem));
  known.append(...(more.facts ?? []).flatMap(([name, value]) => fact(name, value)));
  const neighbourhood = { showsLabels: true, open: (item) => show(item.sample) };
  near.className = `near ${sheet.has_pictures ? "tiles" : "rows"}`;
  near.style.setProperty("--aspect", sheet.aspect);
  for (const [title, ids] of more.nearest ?? []) {
    const samples = ids.map((id) => sheet.samples.get(id)).filter(Boolean);
    const cards = samples.map((each) => drawCard(neighbourhood, { sample: each }));
    if (cards.length) near.append(el("h3", {}, title), el("div.cards", {}, cards));
  }
}

const fact = (name, value) => [el("dt", {}, name), el("dd", {}, value)];

function scores({ sheet, row }) {
  const numbers = Object.entries(sheet.scores).map(([name, column]) => [name, column[row]?.toFixed(2)]);
  const words = sheet.facets.map(([name, column]) => [name, column[row]]);
  return [...numbers, ...words].flatMap(([name, value]) => (value ? fact(name, value) : []));
}

function heading({ id, label, reason, flaw, isTest, sheet }) {
  return el(
    "header",
    {},
    el("h2", {}, label || "No label"),
    iconButton("close", "Close (Esc)", () => closeViewer()),
    el("p.file", {}, id),
    reason && el("p.reason.doubt", {}, `Suspect: ${reason}`),
    flaw && el("p.reason", {}, flaw),
    isTest &&
      sheet.isOwn &&
      el("p.reason", {}, "A test sample: a decision changes the export, and never a score."),
  );
}

function buttons(shown) {
  const advice = shown.advice && `Make it ${shortName(shown.sheet, shown.advice)}`;
  return el(
    "div.whole",
    {},
    actionButtons(actOnViewed, "keys"),
    advice && decides(button(advice, () => actOnViewed("accept"), { symbol: "accept", key: "M" })),
    button("More like this", () => emit("like", [shown]), { symbol: "like", key: "S" }),
  );
}

function paint() {
  viewer.dataset.decision = decisionOf(sample)?.action ?? "";
  Object.assign(badge, { textContent: decisionText(sample), hidden: !decisionText(sample) });
  facts.querySelectorAll(".card").forEach(paintCard);
}

on("open", (opened) => {
  ({ view } = opened);
  ({ items } = view);
  index = items.indexOf(opened.item);
  cover(fill(viewer, el("div.sheet", {}, stage, facts)), true);
  show(opened.item.sample);
});
viewer.onclick = (event) => event.target === viewer && event.detail < 2 && closeViewer();
on("change", () => isViewing() && paint());
on("like", () => closeViewer());
on("other data", () => closeViewer(true));
