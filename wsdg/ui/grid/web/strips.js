// Short runs of samples under titles: each wrapping ("grid"), on one line ("single", "pairs"), or side by side ("packed").

import { act, actionButtons } from "./actions.js";
import { button, el, emit, fill, number } from "./dom.js";
import { decisionOf } from "./review.js";
import { NARROW, pictureSize, USUAL_SIZE, View } from "./view.js";

const MOST_DRAWN = 100;
const ROWS_OF_TEXT = 6;
// A line shrinks its pictures by this much before it leaves any out.
const GIVE = 0.8;
const PAIR_GAP = 26;

// A strip's buttons leave alone what was decided one by one, until all of it is decided.
function remaining(samples) {
  const undecided = samples.filter((sample) => !decisionOf(sample));
  return undecided.length ? undecided : samples;
}

export class Strips extends View {
  page = 0;

  build(isOther) {
    this.strips = this.data.strips.map((strip) => ({ ...strip, items: this.itemsOf(strip) }));
    const pages = Math.ceil(this.strips.length / this.data.per_page);
    if (isOther && this.page >= pages) this.page = 0;
    this.pagers = [el("div"), el("div.foot")];
    const status = el("div.status", {}, this.sheet.has_pictures && this.sizer, this.pagers[0]);
    const head = this.data.is_main && el("div.head.line", {}, el("span.hint", {}, this.data.hint), status);
    fill(this.root, head, this.body, this.pagers[1]);
    this.draw();
  }

  get size() {
    const usual = this.width < NARROW ? Math.min(this.data.size, 110) : this.data.size;
    return Math.min(this.width, (usual * pictureSize) / USUAL_SIZE);
  }

  get isOnLines() {
    return ["single", "pairs"].includes(this.data.layout);
  }

  measure() {
    const isPaired = this.data.layout === "pairs" && this.width > 5 * this.size;
    const width = isPaired ? (this.width - PAIR_GAP) / 2 : this.width;
    this.root.classList.toggle("paired", isPaired);
    const natural = Math.max(1, Math.round(width / (this.size + 8)));
    const longest = Math.max(...this.strips.map(({ items }) => items.length));
    const fits = this.isOnLines && longest > natural && width / longest >= GIVE * this.size;
    return fits ? longest : natural;
  }

  resize() {
    this.slider.value = pictureSize;
    this.root.style.setProperty("--size", `${this.size}px`);
    if (this.measure() !== this.columns) this.draw();
  }

  draw() {
    const { per_page: perPage } = this.data;
    this.columns = this.measure();
    this.resize();
    this.root.style.setProperty("--columns", this.columns);
    const line = this.sheet.has_pictures ? this.columns : ROWS_OF_TEXT;
    const strips = this.strips.slice(this.page * perPage, (this.page + 1) * perPage);
    for (const strip of strips) strip.shown = this.someOf(strip.items, this.isOnLines ? line : MOST_DRAWN);
    this.shown = this.items = strips.flatMap((strip) => strip.shown);
    fill(
      this.body,
      strips.map((strip) => this.drawStrip(strip)),
    );
    for (const place of this.pagers) {
      fill(
        place,
        this.pager(this.page, Math.ceil(this.strips.length / perPage), (page) => this.turn(page)),
      );
    }
    this.paint();
  }

  // Before a whole strip is decided, the visitor should see its range and not only its beginning.
  someOf(items, most) {
    if (!this.data.acts_on_strips || items.length <= most || most < 2) return items.slice(0, most);
    return Array.from(
      { length: most },
      (_, place) => items[Math.round((place * (items.length - 1)) / (most - 1))],
    );
  }

  drawStrip(strip) {
    const { items, shown, title, note } = strip;
    const samples = items.map(({ sample }) => sample);
    const open = () => emit("browse", { title, sheet: this.sheet, strip });
    const all =
      items.length > shown.length && button(`See all ${number(items.length)}`, open, { kind: "quiet" });
    const isWhole = this.data.acts_on_strips && this.sheet.isOwn;
    const whole =
      isWhole &&
      el(
        "div.whole",
        {},
        actionButtons((action) => act(action, remaining(samples)), "words"),
      );
    const name = el("div.title", { title }, title, note && el("span.aside", {}, note));
    const head =
      (title || all) && el("div.line", {}, name, isWhole && el("span.tally", { samples }), all, whole);
    return el("section.strip", { ariaLabel: title }, head, el("div.cards", {}, this.cardsOf(shown)));
  }

  turn(page) {
    this.page = page;
    this.draw();
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  reveal() {}

  paint() {
    super.paint();
    for (const tally of this.root.querySelectorAll(".tally")) {
      const made = tally.samples.map((sample) => decisionOf(sample)?.action);
      const parts = Object.entries({ keep: "kept", drop: "dropped", relabel: "relabelled" }).map(
        ([action, done]) => {
          const size = made.filter((each) => each === action).length;
          return size && `${size === made.length ? "all" : number(size)} ${done}`;
        },
      );
      const left = made.filter((action) => !action).length;
      const rest = left && left < made.length ? `. The other ${number(left)}:` : "";
      tally.textContent = parts.filter(Boolean).join(", ") + rest;
    }
  }
}
