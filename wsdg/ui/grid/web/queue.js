// The main review: a gallery whose first filter is the queue. A screen stays as it is until the visitor
// asks for the next, which comes from the ranking that their decisions have changed.

import { act, decides, takeBack } from "./actions.js";
import { button, el, fill, number } from "./dom.js";
import { Gallery } from "./gallery.js";
import { Progress } from "./progress.js";
import { lastStep } from "./review.js";
import { clearSelection, point, selection } from "./selection.js";
import { Strips } from "./strips.js";
import { isInSight, newTurn, pictureSize, views } from "./view.js";

// Nobody looks at a screen of pictures in less, so an earlier Enter was the second half of a double one.
const LEAST_LOOK_MS = 300;
const LARGER = 1.15;

export class Queue extends Gallery {
  progress = new Progress(() => this.goOn());
  next = decides(button("", () => this.keepRest(), { key: "Enter", kind: "keep" }));
  undo = button("Undo", takeBack, { symbol: "undo", kind: "undo" });
  offer = el("div.offer");

  get isPaged() {
    return this.query.verdict !== "queue";
  }

  // People tick the bad ones, so keeping the rest has to wait until those are decided.
  get hasTicks() {
    return selection.view === this;
  }

  isChangedBy(data) {
    return JSON.stringify(data.query) !== this.start || (this.isPaged && super.isChangedBy(data));
  }

  // A queue that has run empty goes on when more pictures have loaded.
  show(data) {
    this.isOutdated ||= !this.items.length && data.samples !== this.data?.samples;
    super.show(data);
  }

  build() {
    super.build();
    this.body.before(this.progress.root);
    this.root.append(this.offer);
  }

  measure() {
    return this.isPaged ? super.measure() : super.measure(this.data.screen, pictureSize * LARGER);
  }

  draw(page) {
    this.hasSeenAll = false;
    this.root.classList.toggle("queue", !this.isPaged);
    super.draw(page);
    const group = page.group && new Strips();
    fill(this.offer, group?.root);
    if (!group) return;
    views.set("the offered group", group);
    const look = { layout: "single", size: 104, longest: Infinity, per_page: 1, acts_on_strips: true };
    group.show({ ...this.data, ...look, name: page.group, is_main: false });
  }

  drawFoot() {
    if (this.isPaged) return super.drawFoot();
    const { page, next } = this;
    fill(this.pages);
    const toOffer = () => this.offer.scrollIntoView({ block: "nearest" }); // it often lies below the window
    const offer = page.group && button("Decide a whole group ↓", toOffer, { symbol: "like", kind: "quiet" });
    fill(this.foot, page.items.length > 0 && [this.keys(), offer, next]);
    next.disabled = true;
    Promise.all(this.cards.map(({ loaded }) => loaded)).then(() =>
      setTimeout(() => page === this.page && (next.disabled = false), LEAST_LOOK_MS),
    );
    this.sight?.disconnect();
    this.sight = new IntersectionObserver(
      (seen) => (this.hasSeenAll ||= seen.at(-1).intersectionRatio >= 0.5),
      { threshold: 0.5 },
    );
    if (page.items.length) this.sight.observe(this.cards.at(-1).firstChild);
  }

  // These count as looked at, so a screen whose end has not been in sight is first scrolled there.
  async keepRest() {
    if (this.next.disabled || !this.items.length || this.root.ariaBusy || this.hasTicks) return;
    if (!this.hasSeenAll && !isInSight(this.cards.at(-1))) return this.foot.scrollIntoView({ block: "end" });
    clearSelection(); // any ticks in the offered group, which goes with this screen
    const rest = this.listed();
    if (rest.length) await act("keep", rest);
    await this.nextScreen();
  }

  nextScreen() {
    point(null);
    this.scope = { ...this.scope, turn: newTurn() };
    return this.turn(0);
  }

  // In the enlarged view, the last decision of a screen leads straight on to the next.
  async moveFrom(item, step, isEnlarged) {
    const isFinished =
      !this.isPaged && isEnlarged && step > 0 && item === this.items.at(-1) && !this.listed().length;
    return isFinished ? (await this.nextScreen()) && this.ring(this.items[0]) : super.moveFrom(item, step);
  }

  paint() {
    super.paint();
    const [rest, all] = [this.listed().length, this.items.length];
    const kept = rest === all ? `Keep all ${number(all)}` : `Keep the other ${number(rest)}`;
    const onward = rest ? `${kept} and show the next` : "Show the next";
    const text = this.hasTicks ? "First decide the selected ones" : onward;
    this.next.ariaDisabled = this.hasTicks;
    if (this.next.firstChild.textContent !== text) this.next.firstChild.textContent = text;
    const step = lastStep();
    this.undo.disabled = !step;
    this.undo.title = step ? `Undo: ${step.name}` : "Undo";
    fill(this.undo.lastChild, this.undo.title);
    this.progress.paint(this.data.next);
  }
}
