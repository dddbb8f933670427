// Any number of samples, a page at a time, with filters. A decided sample stays in its place until the
// filters are next applied, so nothing moves under the hand.

import { button, count, el, fill, number } from "./dom.js";
import { filtered, newQuery, sorted, VERDICTS } from "./query.js";
import { cursor, point, select } from "./selection.js";
import { withPicture } from "./sheets.js";
import { chips, emptyNote, filters, paintChips, searchBox } from "./toolbar.js";
import { NARROW, pictureSize, View } from "./view.js";

const ROWS_OF_TEXT = 15;
const KEYS = [
  ["K", "keep"],
  ["D", "drop"],
  ["R", "relabel"],
  ["M", "as suggested"],
  ["U", "undo"],
  ["X", "select"],
  ["Space", "enlarge"],
];

export class Gallery extends View {
  showsLabels = true;
  first = 0;
  status = el("div.status");
  menus = el("div.menus");
  grid = el("div.cards");
  foot = el("div.foot");

  build(isOther) {
    const { data, sheet } = this;
    this.all = this.itemsOf(data.strips[0]);
    if (isOther) {
      this.query = { ...newQuery(), ...data.query };
      this.isOpen ||= data.is_main && this.width >= NARROW;
      this.first = 0;
    }
    this.search = searchBox(this);
    this.tools = el("div.tools", { hidden: !this.isOpen }, this.search, this.menus);
    const toggle = button("Filter", () => (this.tools.hidden = !(this.isOpen = !this.isOpen)), {
      symbol: "filter",
    });
    const lead = [
      data.is_main && sheet.isOwn && chips(this),
      (!data.is_main || this.width < NARROW) && toggle,
    ];
    const head = el(
      data.is_main ? "div.head.main" : "div.head",
      {},
      el("div.line", {}, ...lead, this.status),
      this.tools,
    );
    fill(this.root, head, fill(this.body, this.grid), this.foot);
    this.apply();
  }

  ask(change) {
    Object.assign(this.query, change);
    this.first = 0;
    this.apply();
    this.paint();
  }

  reset() {
    this.query = newQuery();
    this.first = 0;
    this.show(this.data, true);
  }

  apply() {
    const { sheet, query } = this;
    const test = VERDICTS[query.verdict][1];
    this.matching = filtered(this.all, sheet, query);
    this.items = sorted(
      this.matching.filter(({ sample }) => test(sample)),
      sheet,
      query,
    );
    fill(this.menus, filters(this));
    this.draw();
  }

  catchUp(isRejudged) {
    if (isRejudged) this.apply();
    else if (!this.menus.matches(":focus-within")) fill(this.menus, filters(this));
    this.paint();
  }

  // What was kept a moment ago is still drawn among those to review, but is no longer one of them.
  current(items) {
    return items.filter(({ sample }) => VERDICTS[this.query.verdict][1](sample));
  }

  scoreOf({ row }) {
    const { sheet, query, data } = this;
    const scores = query.ranking?.scores ?? sheet.scores[query.sort || data.score];
    return scores?.[row]?.toFixed(2);
  }

  // Whole rows of pictures, as near to the asked number as may be.
  measure() {
    if (!this.sheet.has_pictures)
      return { columns: 1, perPage: Math.max(ROWS_OF_TEXT, this.data.per_page / 2) | 0 };
    const columns = Math.max(1, Math.round(this.width / (pictureSize + 8)));
    const asked = this.data.per_page * Math.max(1, (120 / pictureSize) ** 2);
    return { columns, perPage: columns * Math.max(1, Math.round(asked / columns)) };
  }

  resize() {
    this.slider.value = pictureSize;
    if (this.measure().columns !== this.columns || this.measure().perPage !== this.perPage) this.draw();
  }

  draw() {
    const { columns, perPage } = Object.assign(this, this.measure());
    const { items, sheet } = this;
    const pages = Math.max(1, Math.ceil(items.length / perPage));
    const page = Math.min(pages - 1, Math.floor(this.first / perPage));
    this.shown = items.slice(page * perPage, (page + 1) * perPage);
    this.grid.style.setProperty("--columns", columns);
    fill(this.grid, items.length ? this.cardsOf(this.shown) : emptyNote(this));
    const turn = (to) => this.turn(to * perPage);
    this.slider.value = pictureSize;
    // The slider stays where it is, or redrawing would end a drag.
    if (!this.status.contains(this.sizer)) fill(this.status, el("div"), this.sizer, el("div"));
    this.sizer.hidden = !sheet.has_pictures;
    this.paintTotal();
    fill(this.status.lastChild, this.pager(page, pages, turn));
    fill(
      this.foot,
      this.data.is_main &&
        items.length > 0 &&
        [this.keys(), this.more(page, pages), this.pager(page, pages, turn)].filter(Boolean),
    );
    if (cursor.view === this && !this.shown.includes(cursor.item)) point(null, null);
    if (this.data.is_main && !cursor.item) this.pointAtFirst();
    const ahead =
      sheet.has_pictures && this.data.is_main ? items.slice((page + 1) * perPage, (page + 2) * perPage) : [];
    for (const { sample } of ahead) withPicture(sample, () => {});
  }

  keys() {
    return el(
      "div.keys",
      {},
      KEYS.map(([key, meaning]) => el("span", {}, el("kbd", {}, key), meaning)),
    );
  }

  // Some junk always scores above the cut-off, so the queue's end leads on to the next most doubtful.
  more(page, pages) {
    const isEnd = this.query.verdict === "waiting" && page === pages - 1;
    return (
      isEnd &&
      button("Go on to the next most doubtful", () => this.ask({ verdict: "undecided" }), {
        symbol: "accept",
      })
    );
  }

  turn(first) {
    this.first = first;
    this.draw();
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  reveal(item) {
    if (!this.shown.includes(item)) this.turn(this.items.indexOf(item));
  }

  paintTotal() {
    const { sheet, status } = this;
    const total = this.current(this.items).length;
    const text = sheet.isOwn && total ? `Select all ${number(total)}` : count(this.items.length, sheet.noun);
    if (status.firstChild.textContent === text) return;
    const pick = () => select(this, this.current(this.items));
    fill(status.firstChild, sheet.isOwn && total ? button(text, pick, { kind: "quiet" }) : text);
  }

  paint() {
    super.paint();
    this.paintTotal();
    paintChips(this);
  }
}
