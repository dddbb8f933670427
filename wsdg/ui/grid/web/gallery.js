// Any number of samples, a page at a time, with filters. The server filters and sorts. A decided sample
// stays in its place until the filters are next applied, so nothing moves under the mouse.

import { button, count, el, fill, number } from "./dom.js";
import { decisionOf } from "./review.js";
import { clearSelection, point, selectAll, selection } from "./selection.js";
import { chips, emptyNote, menus, paintChips, searchBox } from "./toolbar.js";
import { NARROW, newTurn, pictureSize, View } from "./view.js";

const ROWS_OF_TEXT = 15;
const KEYS = {
  K: "keep",
  D: "drop",
  R: "relabel",
  M: "as suggested",
  U: "undo",
  X: "select",
  Space: "enlarge",
};

// `like` (ids) and `words` (for the text model) rank the samples, and overrule `sort`.
const newQuery = () => ({
  verdict: "all",
  facets: {},
  text: "",
  sort: "",
  isReversed: false,
  like: [],
  words: "",
});

export class Gallery extends View {
  total = el("div");
  pages = el("div");
  menus = el("div.menus");
  grid = el("div.cards");
  foot = el("div.foot");

  renew() {
    const start = JSON.stringify(this.data.query);
    if (!this.query || start !== this.start)
      [this.start, this.query] = [start, { ...newQuery(), ...this.data.query }];
    this.ask({});
  }

  build() {
    const { is_main: isMain, is_own: isOwn } = this.data;
    const isWide = isMain && this.width >= NARROW;
    const tools = el("div.tools", { hidden: !isWide }, (this.search = searchBox(this)), this.menus);
    const toggle = !isWide && button("Filter", () => (tools.hidden = !tools.hidden), { symbol: "filter" });
    const status = el("div.status", {}, this.total, this.sizer, this.pages);
    const line = el("div.line", {}, isMain && isOwn && chips(this), toggle, this.undo, status);
    fill(
      this.root,
      el(isMain ? "div.head.main" : "div.head", {}, line, tools),
      fill(this.body, this.grid),
      this.foot,
    );
  }

  // Apply the filters afresh, with this change.
  ask(change) {
    if (selection.view === this) clearSelection();
    this.query = { ...this.query, ...change };
    this.scope = { name: this.data.name, strip: this.data.strip ?? null, query: this.query, turn: newTurn() };
    return this.turn(0);
  }

  // Whole rows of pictures, as near to the asked number as may be.
  measure(asked = this.data.per_page, size = pictureSize) {
    if (!this.data.has_pictures) return { columns: 1, perPage: Math.max(ROWS_OF_TEXT, asked / 2) | 0 };
    const columns = Math.max(1, Math.round(this.width / (size + 8)));
    return {
      columns,
      perPage: columns * Math.max(1, Math.round((asked * Math.max(1, (120 / size) ** 2)) / columns)),
    };
  }

  resize() {
    const { columns, perPage } = this.measure();
    this.grid.style.setProperty("--columns", (this.columns = columns));
    if (this.scope === this.page.scope && perPage !== this.page.perPage && this.isPaged) {
      this.turn(Math.floor(this.page.first / perPage) * perPage);
    }
  }

  get isPaged() {
    return true;
  }

  // Show the page that begins with this place in the list. Resolves to whether it came.
  async turn(first) {
    const [{ scope }, { perPage }] = [this, this.measure()];
    const answer = await this.fetch(["page", scope, first, perPage]);
    if (!answer) return false;
    const isElsewhere = this.page && (scope !== this.page.scope || first !== this.page.first);
    this.counts = answer.counts;
    if (!this.search) this.build();
    if (isElsewhere && this.hasRing) point(null);
    this.draw({ ...answer, scope, first, perPage, items: this.itemsOf(answer.cards) });
    if (isElsewhere) this.scrollToTop();
    return true;
  }

  draw(page) {
    [this.page, this.items, this.scope] = [page, page.items, page.scope];
    const field = this.search.querySelector("input");
    if (!field.matches(":focus")) field.value = this.query.text;
    fill(this.menus, menus(this));
    this.grid.style.setProperty("--columns", (this.columns = this.measure().columns));
    fill(this.grid, page.items.length ? this.cardsOf(page.items, true) : emptyNote(this));
    this.drawFoot();
    this.placeRing();
    this.paint();
  }

  drawFoot() {
    const { first, perPage, total } = this.page;
    const pager = () =>
      this.pager(Math.floor(first / perPage), Math.ceil(total / perPage), (to) => this.turn(to * perPage));
    fill(this.pages, pager());
    fill(this.foot, this.data.is_main && total > 0 && [this.table.isOwn && this.keys(), pager()]);
  }

  keys() {
    const keys = Object.entries(KEYS).map(([key, meaning]) => el("span", {}, el("kbd", {}, key), meaning));
    const hasQuality = this.items.some(({ quality }) => quality);
    return el("div.keys", {}, keys, hasQuality && el("span", {}, "The number is the label quality."));
  }

  // What was kept a moment ago is still drawn among the undecided, but is no longer one of them.
  listed(items = this.items) {
    const { verdict } = this.query;
    if (["waiting", "undecided", "queue"].includes(verdict)) return items.filter((item) => !decisionOf(item));
    if (["keep", "drop", "relabel"].includes(verdict))
      return items.filter((item) => decisionOf(item)?.action === verdict);
    return verdict === "decided" ? items.filter(decisionOf) : items;
  }

  watched() {
    return [this];
  }

  bookmark(item) {
    const { page, query } = this;
    const ring = super.bookmark(item);
    return () => {
      if (!this.root.isConnected || query !== this.query) return;
      this.asked = this.root.ariaBusy = null; // a page that is on its way must not replace this one
      if (page !== this.page) this.draw(page);
      ring();
    };
  }

  async moveFrom(item, step) {
    const { first, perPage, total } = this.page;
    const place = first + this.items.indexOf(item) + step;
    if (place < 0 || place >= total) return false;
    if (this.items[place - first]) return this.ring(this.items[place - first]);
    point(null); // until the page is there, a key has no picture to act on
    return (await this.turn(place - (place % perPage))) && this.ring(this.items[place % perPage]);
  }

  paint() {
    super.paint();
    paintChips(this);
    const { listed } = this.counts;
    const canSelect = this.table.isOwn && listed > 0;
    const text = canSelect ? `Select all ${number(listed)}` : count(this.page.total, this.table.noun);
    this.total.hidden = !this.isPaged;
    if (this.total.textContent !== text)
      fill(this.total, canSelect ? button(text, () => selectAll(this), { kind: "quiet" }) : text);
  }
}
