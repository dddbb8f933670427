// What a gallery and a set of strips share: their cards, the ring, the picture size, and staying in place.

import { drawCard, paintCard } from "./card.js";
import { ask, sendSoon, server } from "./channel.js";
import { tell } from "./dialogs.js";
import { el, emit, icon, iconButton, number, on, storage } from "./dom.js";
import { confirmCards } from "./review.js";
import { clearSelection, cursor, point, selection } from "./selection.js";
import selectors from "./selectors.js"; // made by assets.py

export const USUAL_SIZE = 160;
export const NARROW = 520;
const SIZES = { min: 70, max: 400, step: 10 };
const HOLD_MS = 4000;

export const views = new Map();
export const shownViews = () => [...views.values()].filter((view) => view.root.isConnected && view.table);
export const newTurn = () => Math.random().toString(36).slice(2);
export let pictureSize = Number(storage("local").pictureSize) || USUAL_SIZE;

export function setPictureSize(size) {
  pictureSize = Math.min(SIZES.max, Math.max(SIZES.min, size));
  storage("local").pictureSize = pictureSize;
  for (const view of shownViews()) (view.resize(), (view.slider.value = pictureSize));
}

// `items` are the cards on the page. Subclasses give `renew` (ask the server afresh), `resize` and `watched`.
export class View {
  items = [];
  root = el("div.strips.loading");
  body = el("div.body", { tabIndex: 0, role: "group", ariaLabel: "Samples; the arrow keys move among them" });
  slider = el("input", { type: "range", ...SIZES, value: pictureSize, ariaLabel: "Picture size" });
  sizer = el("label.sizer", { title: "Picture size (+ and −)" }, icon("size"), this.slider);
  isOutdated = true;

  constructor() {
    this.slider.oninput = () => setPictureSize(Number(this.slider.value));
    this.body.onfocus = () => !this.hasRing && this.body.matches(":focus-visible") && point(this.items[0]);
    this.root.onpointerleave = () => this.hasRing && !this.data.is_main && this.release();
    new ResizeObserver(([{ contentRect }]) => {
      if (!this.root.isConnected) return this.leave();
      if (!contentRect.width || contentRect.width === this.width) return;
      this.width = contentRect.width;
      requestAnimationFrame(() => (this.isOutdated ? this.show(this.data) : this.table && this.resize()));
    }).observe(this.root);
  }

  get hasRing() {
    return cursor.item?.view === this;
  }

  // The pointer has left a grid that the page is not about, which gives the arrow keys back to the page.
  release() {
    if (!document.getElementById("root").inert) point(null);
  }

  leave() {
    this.isOutdated = true;
    if (selection.view === this) clearSelection();
    if (this.hasRing) point(null);
  }

  // A run that only follows the visitor's decisions may list other samples. What is on screen then stays.
  show(data) {
    this.isOutdated ||= this.isChangedBy(data) && !server.isRefresh;
    [this.data, this.width] = [data, this.root.clientWidth];
    if (!this.isOutdated || !this.width) return;
    this.isOutdated = false;
    this.renew();
  }

  isChangedBy(data) {
    return JSON.stringify(data) !== JSON.stringify(this.data);
  }

  // Resolves to nothing if the question failed, or a later one has taken its place.
  async fetch(question) {
    const mine = (this.asked = ask(question, true));
    this.root.ariaBusy = "true";
    const answer = await mine;
    if (mine !== this.asked) return;
    this.root.ariaBusy = null;
    if (answer.error) return void tell(answer.error);
    const { source, layout, is_own: isOwn, has_pictures: hasPictures } = this.data;
    const classes = new Map(answer.classes.map(([name, short, colour]) => [name, { short, colour }]));
    const noun = hasPictures ? "picture" : "sample";
    const about = { name: this.scope.name, source, isOwn, hasPictures, noun, classes, aspect: answer.aspect };
    this.table = Object.assign(this.table ?? {}, about);
    this.root.className = `strips ${layout} ${hasPictures ? "tiles" : "rows"}`;
    this.root.style.cssText = `--aspect: ${answer.aspect}`;
    this.sizer.hidden = !hasPictures;
    return answer;
  }

  itemsOf(cards) {
    const items = cards.map((card) => ({ ...card, table: this.table, view: this }));
    confirmCards(items);
    return items;
  }

  cardsOf(items, showsLabels) {
    sendSoon(); // so that the server knows which cards to keep up to date
    return items.map((item) => drawCard(item, () => (point(item), emit("open")), showsLabels));
  }

  // After a redraw the ring stays on its sample. A page's main grid otherwise starts it at the first.
  placeRing() {
    const same = this.hasRing && this.items.find(({ id }) => id === cursor.item.id);
    if (this.hasRing || (this.data.is_main && !cursor.item))
      point(same || (this.data.is_main ? this.items[0] : null));
  }

  get cards() {
    return [...this.root.querySelectorAll(".card")].filter(({ item }) => item.view === this);
  }

  cardOf(item) {
    return this.cards.find((card) => card.item === item);
  }

  // `page` counts from 0.
  pager(page, pages, turn) {
    const back = iconButton("previous", "Previous page", () => turn(page - 1));
    const forth = iconButton("next", "Next page", () => turn(page + 1));
    [back.disabled, forth.disabled] = [!page, page >= pages - 1];
    return (
      pages > 1 && el("div.pager", {}, back, el("span", {}, `${number(page + 1)} of ${number(pages)}`), forth)
    );
  }

  scrollToTop() {
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  // Those of the items that "this page" ticks.
  listed(items = this.items) {
    return items;
  }

  // A function that brings an item back under the ring, for Undo.
  bookmark({ id }) {
    return () => this.root.isConnected && this.ring(this.items.find((item) => item.id === id));
  }

  ring(item) {
    if (!item) return false;
    point(item);
    if (!isInSight(this.cardOf(item), 0)) this.cardOf(item).scrollIntoView({ block: "nearest" });
    return true;
  }

  // Move the ring by `step` places, if there is a sample there.
  async moveFrom(item, step) {
    return this.ring(this.items[this.items.indexOf(item) + step]);
  }

  paint() {
    this.root.classList.toggle("picking", Boolean(selection.view));
    this.cards.forEach(paintCard);
  }
}

// Whether a card's picture is in the window and not behind the toolbar, but for this share of its height.
export function isInSight(card, hidden = 0.5) {
  const { top, bottom, height } = card.firstChild.getBoundingClientRect();
  const head = card.closest(".strips").querySelector(".head.main")?.getBoundingClientRect().bottom ?? 0;
  return top + hidden * height >= Math.max(0, head) && bottom - hidden * height <= innerHeight;
}

server.watched = () => {
  const own = shownViews().filter(({ table }) => table.isOwn);
  const shown = [...own.flatMap(({ items }) => items), ...selection.items.values(), ...server.alsoShown];
  const ids = shown.map(({ id }) => id);
  return { ids: [...new Set(ids)], scopes: own.flatMap((view) => view.watched().map(({ scope }) => scope)) };
};

on("reply", (reply) => {
  // The resize observer misses the removal of a grid that was hidden first.
  for (const view of [selection.view, cursor.item?.view]) if (view && !view.root.isConnected) view.leave();
  const counts = new Map(reply.counts.map(([scope, sizes]) => [JSON.stringify(scope), sizes]));
  for (const watcher of shownViews().flatMap((view) => view.watched())) {
    const sizes = counts.get(JSON.stringify(watcher.scope));
    if (sizes && !sizes.error) watcher.counts = sizes;
  }
});
on("change", () => shownViews().forEach((view) => view.paint()));
on("cursor", () => shownViews().forEach((view) => view.cards.forEach(paintCard)));

// While the page catches up with the decisions, text above the grid may grow or shrink. The grid stays put.
on("refresh", () => {
  const { root } = cursor.item?.view ?? shownViews().find(({ data }) => data.is_main) ?? {};
  const page = document.querySelector(selectors.page);
  if (!root) return;
  const end = performance.now() + HOLD_MS;
  const measure = () => ({
    top: root.getBoundingClientRect().top,
    scroll: page.scrollTop,
    items: cursor.item?.view.items,
  });
  let last = measure();
  requestAnimationFrame(function hold() {
    if (!root.isConnected || !server.isRefresh || performance.now() > end) return;
    const now = measure();
    const shift = now.scroll === last.scroll && now.items === last.items ? now.top - last.top : 0;
    if (shift > 0) page.firstElementChild.style.minHeight = `${page.clientHeight + now.scroll + shift}px`;
    page.scrollTop += shift;
    const rest = shift - (page.scrollTop - now.scroll);
    if (rest <= -1) root.style.marginTop = `${parseFloat(root.style.marginTop || 0) - rest}px`;
    last = measure();
    requestAnimationFrame(hold);
  });
});
