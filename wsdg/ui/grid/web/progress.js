// How the review is going: bad samples found against samples seen, about how many are left, and when to stop.

import { button, el, fill, number, on, svg } from "./dom.js";

const [WIDTH, HEIGHT] = [180, 40];
// The axes are at least this long, so that the first few decisions do not fill the chart.
const [LEAST_SEEN, LEAST_FOUND] = [24, 6];
let latest;
on("reply", (reply) => (latest = reply.progress ?? latest));

export class Progress {
  root = el("div.progress", { role: "status" });

  constructor(goOn) {
    this.goOn = goOn;
  }

  paint(nextPage) {
    if (!latest || this.painted === JSON.stringify(latest)) return;
    this.painted = JSON.stringify(latest);
    const { seen, found, left, mayStop } = latest;
    const done = `${number(seen)} reviewed, ${number(found)} bad`;
    // The estimate leaves out junk that looks right to the model, so a very low one promises too much.
    const rest = left > 1 ? `About ${number(left)} more may be bad.` : "The model doubts few others.";
    const lines = mayStop
      ? ["You can stop", `${done}. Reviewing more is unlikely to find much.`]
      : seen
        ? [done, `${rest} Go on until the curve stays flat and this says that you can stop.`]
        : [
            "Drop the bad ones, then keep the rest",
            `About ${number(left)} may be bad. Each decision improves the order of the next ones.`,
          ];
    this.root.classList.toggle("finished", mayStop);
    const text = el("div.words", {}, el("b", {}, lines[0]), el("span", { title: lines[1] }, lines[1]));
    fill(
      this.root,
      chart(latest),
      text,
      mayStop && button(`Next: ${nextPage}`, this.goOn, { symbol: "accept", kind: "keep" }),
    );
  }
}

function chart({ seen, found, curve }) {
  const points = curve.map(([x, y]) => [
    (x / Math.max(seen, LEAST_SEEN)) * WIDTH,
    HEIGHT - (y / Math.max(found, LEAST_FOUND)) * HEIGHT,
  ]);
  const shapes = `<path class="axes" d="M0 0V${HEIGHT}H${WIDTH}"/><polyline points="${points.join(" ")}"/>`;
  const plot = svg(`-2 -2 ${WIDTH + 4} ${HEIGHT + 4}`, shapes);
  plot.setAttribute("preserveAspectRatio", "none");
  const title = "Bad samples found, against samples reviewed. A spare copy does not count as bad.";
  const [up, across] = [el("i", {}, "bad"), el("i.across", {}, "reviewed")];
  return el("figure", { title, role: "img", ariaLabel: title }, up, plot, across);
}
