// One sample in a grid: its picture (or a row of text where the data has none), label, reason and decision.

import { act, actionButtons, decides, spareCopies } from "./actions.js";
import { ask } from "./channel.js";
import { classDot, el, emit, fill, icon, iconButton } from "./dom.js";
import { decisionOf, qualityOf } from "./review.js";
import { cursor, followPointer, isSelected, point, selection, toggle } from "./selection.js";

// A picture fills its tile if that cuts off at most this much; it shows whole under the mouse.
const MOST_CROP = 1.2;
const REMEMBERED_PICTURES = 3000;
const pictures = new Map();

export const shortName = (table, name) => table.classes.get(name)?.short ?? name;

// Calls back with { address, isClip }: at once if the picture is already loaded, so that nothing flickers.
export function withPicture({ table, id }, use) {
  const key = `${table.source} ${id}`;
  if (pictures.has(key)) return use(pictures.get(key));
  return ask(["picture", table.name, id]).then((picture) => {
    if (picture.address) pictures.set(key, picture);
    if (pictures.size > REMEMBERED_PICTURES) pictures.delete(pictures.keys().next().value);
    use(picture);
  });
}

// An item is a card from the server, with its `table` and its `view`. One without a view takes no ring.
export function drawCard(item, open, showsLabel) {
  const { table, view, id } = item;
  const picture = el("button.picture", { title: id, tabIndex: -1 });
  const frame = el("div.frame", {}, picture);
  const parts = { item, badge: el("span.badge"), score: el("span.score", { title: "Label quality" }) };
  const card = el("div.card", parts, frame, ...captions(item, parts.score, showsLabel));
  const marks = [item.isNew && "New", item.copies?.length && `×${item.copies.length + 1}`].filter(Boolean);
  frame.append(card.badge, ...(marks.length ? [el("span.marks", {}, marks.join(" "))] : []));
  card.classList.toggle("stack", item.copies?.length > 0);
  if (item.colour) (card.style.setProperty("--mark", item.colour), card.classList.add("marked"));
  if (table.hasPictures) card.loaded = drawPicture(item, picture, frame);
  else fill(picture, id);

  const pick = (event) => (point(item), toggle(item, event.shiftKey));
  picture.onclick = (event) => {
    const isPicking = selection.view || event.shiftKey || event.ctrlKey || event.metaKey;
    if (table.isOwn && view && isPicking) pick(event);
    else open(item);
  };
  if (view) card.onpointermove = (event) => followPointer(card, event);
  if (table.isOwn) {
    const like = iconButton("like", "More like this (S)", () => emit("like", [item]));
    const run = (action) => (view && point(item), act(action, [item]));
    const accept =
      item.advice && decides(iconButton("accept", `Make it ${item.advice} (M)`, () => run("accept")));
    const quick = el("div.quick", {}, accept, actionButtons(run, "icons"), like);
    for (const node of quick.children) node.tabIndex = -1;
    frame.append(quick);
  }
  if (table.isOwn && view) {
    card.tick = el("button.tick", {
      role: "checkbox",
      ariaLabel: `Select ${id}`,
      tabIndex: -1,
      onclick: pick,
    });
    frame.append(fill(card.tick, icon("keep")));
  }
  paintCard(card);
  return card;
}

function drawPicture(item, picture, frame) {
  const image = picture.appendChild(el("img", { alt: item.id, draggable: false }));
  image.onload = () => {
    const ratio = image.naturalWidth / image.naturalHeight / item.table.aspect;
    image.className = Math.max(ratio, 1 / ratio) <= MOST_CROP ? "fills" : ratio > 1 ? "wide" : "tall";
  };
  return withPicture(item, ({ address, isClip }) => {
    if (address) image.src = address;
    else picture.append(el("span.missing", {}, "No picture"));
    if (isClip) frame.append(el("span.play", { title: "A clip" }, icon("play")));
  });
}

function captions(item, score, showsLabel) {
  const { table, caption, label, advice, reason, copies } = item;
  const name = el("span.name", {}, shortName(table, label) || "no label");
  const isSaid = advice && `${reason} ${caption}`.includes(advice);
  const found = [reason, item.flaw, advice && !isSaid && `Suggested: ${advice}`].filter(Boolean).join("; ");
  const why = item.view?.data.shows_reasons === false ? "" : found;
  return [
    (!table.hasPictures || (caption === undefined && showsLabel)) &&
      el("div.label", { title: label }, classDot(table, label), name, score),
    caption?.trim() && el("div.caption", { title: caption }, shortened(table, caption)),
    copies?.length &&
      el("div.copies", { title: copies.join("\n") }, `${spareCopies(copies.length)} will be dropped`),
    why && el(reason ? "div.reason.doubt" : "div.reason", { title: why }, shortened(table, why)),
    item.text && el("div.text", { title: item.text }, item.text),
  ];
}

function shortened(table, text) {
  for (const [name, { short }] of table.classes) if (short !== name) text = text.split(name).join(short);
  return text;
}

// Show an item's decision and its label quality on a card, or on the enlarged view.
export function paintDecision(node, { item, badge, score }) {
  const [{ action = "", label }, quality] = [decisionOf(item) ?? {}, qualityOf(item)];
  const text = label ? `→ ${shortName(item.table, label)}` : { keep: "Kept", drop: "Dropped" }[action];
  if (node.painted === `${text} ${quality}`) return;
  node.painted = `${text} ${quality}`;
  node.dataset.decision = action;
  fill(badge, text).hidden = !text;
  fill(score, quality);
}

export function paintCard(card) {
  card.classList.toggle("current", cursor.item === card.item);
  card.classList.toggle("selected", isSelected(card.item));
  card.tick?.setAttribute("aria-checked", isSelected(card.item));
  paintDecision(card, card);
}
