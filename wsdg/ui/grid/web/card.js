// One sample in a grid: its picture (or a row of text where the data has none), label, reason and decision.

import { act, actionButtons, decides } from "./actions.js";
import { el, emit, fill, icon, iconButton } from "./dom.js";
import { decisionOf } from "./review.js";
import { cursor, isSelected, point, selected, toggle } from "./selection.js";
import { shortName, withPicture } from "./sheets.js";

// A picture fills its tile if that cuts off at most this much; it shows whole under the mouse.
const MOST_CROP = 1.2;
let mouse = "";

export function drawCard(view, item) {
  const { sample } = item;
  const { sheet } = sample;
  const picture = el("button.picture", { title: sample.id, tabIndex: -1 });
  const frame = el("div.frame", {}, picture);
  const card = el(
    "div.card",
    { item, badge: el("span.badge", { hidden: true }) },
    frame,
    ...captions(view, item),
  );
  frame.append(card.badge);
  if (item.colour) (card.style.setProperty("--mark", item.colour), card.classList.add("marked"));
  if (sheet.has_pictures) drawPicture(sample, picture, frame);
  else picture.append(sample.id);

  const pick = (event) => toggle(view, item, event.shiftKey);
  picture.onclick = (event) => {
    const isPicking = selected.size || event.shiftKey || event.ctrlKey || event.metaKey;
    if (sheet.isOwn && isPicking && view.canSelect) pick(event);
    else view.open(item);
  };
  if (sheet.isOwn) {
    const like = iconButton("like", "More like this (S)", () => emit("like", [sample]));
    const run = (action) => act(action, [sample]);
    const accept =
      sample.advice && decides(iconButton("accept", `Make it ${sample.advice} (M)`, () => run("accept")));
    const quick = el("div.quick", {}, accept, actionButtons(run, "icons"), like);
    for (const node of quick.children) node.tabIndex = -1;
    frame.append(quick);
  }
  if (view.canSelect) {
    const name = `Select ${sample.id}`;
    if (sheet.isOwn)
      card.tick = el("button.tick", { role: "checkbox", ariaLabel: name, tabIndex: -1, onclick: pick });
    if (sheet.isOwn) frame.append(fill(card.tick, icon("keep")));
    card.onpointermove = (event) => {
      const place = `${event.clientX} ${event.clientY}`; // scrolling moves cards under a resting mouse
      if (event.pointerType === "mouse" && place !== mouse && cursor.item !== item) point(view, item, true);
      mouse = place;
    };
  }
  paintCard(card);
  return card;
}

function drawPicture(sample, picture, frame) {
  const image = picture.appendChild(el("img", { alt: sample.id, draggable: false }));
  image.onload = () => {
    const ratio = image.naturalWidth / image.naturalHeight / sample.sheet.aspect;
    image.className = Math.max(ratio, 1 / ratio) <= MOST_CROP ? "fills" : ratio > 1 ? "wide" : "tall";
  };
  withPicture(sample, ({ address, is_clip: isClip }) => {
    if (address) image.src = address;
    else picture.append(el("span.missing", {}, "No picture"));
    if (isClip) frame.append(el("span.play", { title: "A clip" }, icon("play")));
  });
}

function captions(view, { sample, caption }) {
  const { sheet } = sample;
  const dot = el("i.dot");
  dot.style.background = sheet.colours.get(sample.label) ?? "";
  const score = view.scoreOf?.(sample);
  const label = [dot, el("span.name", {}, shortName(sheet, sample.label) || "no label")];
  const hasOwnCaption = caption !== undefined;
  const showsLabel = !sheet.has_pictures || (!hasOwnCaption && view.showsLabels);
  return [
    showsLabel && el("div.label", { title: sample.label }, label, score && el("span.score", {}, score)),
    caption?.trim() && el("div.caption", { title: caption }, shortened(sheet, caption)),
    el("div.reason"),
    !sheet.has_pictures && sample.text && el("div.text", { title: sample.text }, sample.text),
  ];
}

function shortened(sheet, text) {
  for (const [name, short] of sheet.short) if (text.includes(name)) text = text.split(name).join(short);
  return text;
}

export function decisionText(sample) {
  const decision = decisionOf(sample);
  if (decision?.action === "relabel") return `→ ${shortName(sample.sheet, decision.label)}`;
  return decision ? { keep: "Kept", drop: "Dropped" }[decision.action] : "";
}

export function paintCard(card) {
  const { sample } = card.item;
  const [text, isTicked] = [decisionText(sample), isSelected(sample)];
  card.classList.toggle("current", cursor.item === card.item);
  const why = [sample.reason, sample.flaw].filter(Boolean).join("; ");
  if (card.painted === `${isTicked} ${text} ${why}`) return;
  card.painted = `${isTicked} ${text} ${why}`;
  const reason = fill(card.querySelector(".reason"), shortened(sample.sheet, why));
  Object.assign(reason, { title: why, hidden: !why, className: sample.reason ? "reason doubt" : "reason" });
  card.dataset.decision = decisionOf(sample)?.action ?? "";
  card.classList.toggle("selected", isTicked);
  card.tick?.setAttribute("aria-checked", isTicked);
  Object.assign(card.badge, { textContent: text, hidden: !text });
}
