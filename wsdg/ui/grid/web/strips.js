// Short runs of samples under titles: each wrapping ("grid"), on one line ("single", "pairs"), or side by side ("packed").

import { act, actInBulk, actionButtons, ACTIONS } from "./actions.js";
import { button, el, emit, fill, number } from "./dom.js";
import { clearSelection, selection } from "./selection.js";
import { NARROW, newTurn, pictureSize, USUAL_SIZE, View } from "./view.js";

const MOST_DRAWN = 100;
const ROWS_OF_TEXT = 6;
// A line shrinks its pictures by this much before it leaves any out.
const GIVE = 0.8;
const PAIR_GAP = 26;

const undecided = ({ all, keep, drop, relabel }) => all - keep - drop - relabel;

export class Strips extends View {
  page = 0;
  strips = [];

  renew() {
    if (selection.view === this) clearSelection();
    this.scope = { name: this.data.name, turn: newTurn() };
    const isKept = !this.data.acts_on_strips && this.page * this.data.per_page < this.data.total;
    this.turn(isKept ? this.page : 0);
  }

  get size() {
    const usual = this.width < NARROW ? Math.min(this.data.size, 110) : this.data.size;
    return Math.min(this.width, (usual * pictureSize) / USUAL_SIZE);
  }

  measure() {
    const { layout, longest, has_pictures: hasPictures } = this.data;
    const isOnLines = ["single", "pairs"].includes(layout);
    const isPaired = layout === "pairs" && this.width > 5 * this.size;
    const width = isPaired ? (this.width - PAIR_GAP) / 2 : this.width;
    const natural = Math.max(1, Math.round(width / (this.size + 8)));
    const columns = isOnLines && longest > natural && width / longest >= GIVE * this.size ? longest : natural;
    return { isPaired, columns, most: !isOnLines ? MOST_DRAWN : hasPictures ? columns : ROWS_OF_TEXT };
  }

  resize() {
    const { isPaired, columns, most } = this.measure();
    this.root.classList.toggle("paired", isPaired);
    this.root.style.setProperty("--size", `${this.size}px`);
    if (most !== this.most) this.turn(this.page);
    else this.root.style.setProperty("--columns", (this.columns = columns));
  }

  async turn(page) {
    const { per_page: perPage, is_main: isMain, acts_on_strips: areGroups = false, hint } = this.data;
    const { name, turn } = this.scope;
    this.most = this.measure().most;
    const answer = await this.fetch(["strips", name, turn, page, perPage, this.most, areGroups]);
    if (!answer) return;
    this.strips = answer.strips.map((strip) => {
      const isFolded = areGroups && !undecided(strip.counts);
      const scope = { name, strip: strip.at, query: {}, turn };
      return { ...strip, scope, isFolded, items: this.itemsOf(isFolded ? [] : strip.cards) };
    });
    this.items = this.strips.flatMap(({ items }) => items);
    const pager = () => this.pager(page, Math.ceil(answer.total / perPage), (to) => this.turn(to));
    this.pages ??= el("div");
    this.head ??= el("div.head.line", {}, el("span.hint"), el("div.status", {}, this.sizer, this.pages));
    this.head.firstChild.textContent = hint ?? "";
    // The slider stays where it is, or redrawing would end a drag.
    if (!this.root.contains(this.body)) fill(this.root, isMain && this.head, this.body, el("div.foot"));
    fill(this.pages, pager());
    fill(this.root.lastChild, pager());
    fill(
      this.body,
      this.strips.map((strip) => this.drawStrip(strip)),
    );
    if (page !== this.page) this.scrollToTop();
    this.page = page;
    this.resize();
    this.placeRing();
    this.paint();
  }

  drawStrip(strip) {
    const { items, total, title, note, scope } = strip;
    const open = () => emit("browse", { title, view: this, strip: strip.at });
    const all = total > items.length && button(`See all ${number(total)}`, open, { kind: "quiet" });
    const run = (action) =>
      total === items.length
        ? act(action, items, { keepEarlier: true })
        : actInBulk(action, { table: this.table, scope, size: total }, { keepEarlier: true });
    const isGroup = this.data.acts_on_strips && this.table.isOwn;
    const whole = isGroup && !strip.isFolded && el("div.whole", {}, actionButtons(run, "words"));
    strip.tally = isGroup && el("span.tally");
    const name = el("div.title", { title }, title, note && el("span.aside", {}, note));
    const head = (title || all) && el("div.line", {}, name, strip.tally, all, whole);
    const cards = el("div.cards", {}, this.cardsOf(items, false));
    return el(strip.isFolded ? "section.strip.folded" : "section.strip", { ariaLabel: title }, head, cards);
  }

  watched() {
    return this.strips.filter(({ tally }) => tally);
  }

  paint() {
    super.paint();
    for (const { tally, counts } of this.watched()) {
      const made = Object.entries(ACTIONS).filter(([action]) => counts[action]);
      const parts = made.map(
        ([action, { done }]) => `${counts[action] === counts.all ? "all" : number(counts[action])} ${done}`,
      );
      tally.textContent = parts.join(", ");
      tally.closest(".strip").classList.toggle("finished", !undecided(counts));
    }
  }
}
