// Keep, drop, relabel and undo, as every button and key does them.

import { confirm, pickClass, tell } from "./dialogs.js";
import { button, count, iconButton, number } from "./dom.js";
import { decide, decisionOf, labelOf, newClasses, undo } from "./review.js";

const ACTIONS = {
  keep: { label: "Keep", key: "K", done: "kept" },
  drop: { label: "Drop", key: "D", done: "dropped" },
  relabel: { label: "Relabel", key: "R", done: "relabelled" },
};

// The action "accept" moves a suspect to the class that it looks like, or else drops it.
// Calls `done` once the decision is made: at once, unless a question comes first. Not if it is declined.
export function act(action, samples, done = () => {}) {
  if (!samples.length || !samples[0].sheet.isOwn) return;
  const { sheet } = samples[0];
  const moveTo = (sample, label) => [
    sample.id,
    ...(label === sample.label ? ["keep", ""] : ["relabel", label]),
  ];
  const finish = (entries) => {
    const changes = decide(entries);
    if (changes.length) tell(describe(changes, sheet.noun), takeBack);
    done();
  };
  const check = (entries) => {
    const dropped = entries.filter((entry) => entry[1] === "drop").map(([id]) => id);
    const warning = dropped.length > 1 && harmOfDropping(sheet, new Set(dropped));
    const title = `Drop ${count(dropped.length, sheet.noun)}`;
    if (warning) confirm(`${title}?`, warning, title, "drop").then((isSure) => isSure && finish(entries));
    else if (entries.length) finish(entries);
  };
  if (action === "relabel") {
    chooseClass(samples).then((label) => label && finish(samples.map((sample) => moveTo(sample, label))));
  } else if (action === "accept") {
    const suspects = samples.filter((sample) => sample.reason);
    check(
      suspects.map((sample) => (sample.advice ? moveTo(sample, sample.advice) : [sample.id, "drop", ""])),
    );
  } else check(samples.map(({ id }) => [id, action, ""]));
}

export function takeBack() {
  const step = undo();
  tell(step ? `Undone: ${describe(step, "sample")}` : "There is nothing to undo.");
}

function describe(changes, noun) {
  const parts = Object.entries(ACTIONS).flatMap(([action, { done }]) => {
    const size = changes.filter((change) => change[1] === action).length;
    return size ? [`${count(size, noun)} ${done}`] : [];
  });
  return parts.join(", ");
}

function chooseClass(samples) {
  const { sheet } = samples[0];
  const present = new Set(samples.map(labelOf));
  const taken = new Set([...sheet.classes, ...newClasses()]);
  const advice = samples.map((sample) => sample.advice).find(Boolean);
  const offered = [...taken].filter((name) => present.size > 1 || !present.has(name));
  offered.sort((a, b) => (b === advice) - (a === advice));
  return pickClass(`Relabel ${count(samples.length, sheet.noun)} as`, offered, taken, sheet.colours);
}

// A sentence if this would empty a class or take most of the data; else nothing.
function harmOfDropping(sheet, going) {
  const present = [...sheet.samples.values()].filter((s) => !s.isTest && decisionOf(s)?.action !== "drop");
  const staying = present.filter(({ id }) => !going.has(id));
  const stayingClasses = new Set(staying.map(labelOf));
  const emptied = [...new Set(present.map(labelOf))].filter((name) => name && !stayingClasses.has(name));
  if (!emptied.length && staying.length * 2 >= present.length) return "";
  const names = emptied.slice(0, 5).join(", ") + (emptied.length > 5 ? " and others" : "");
  const left = `That leaves ${number(staying.length)} of ${count(present.length, sheet.noun)} to train on`;
  return emptied.length ? `${left}, and none of ${names}.` : `${left}.`;
}

// A decision often changes what lies under the mouse, so the second half of a double click is swallowed.
let wasDecision = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) wasDecision = event.composedPath().some((node) => node.dataset?.decides);
    else if (wasDecision) (event.stopPropagation(), event.preventDefault());
  },
  true,
);

export function decides(node) {
  node.dataset.decides = "true";
  return node;
}

// The three buttons, as `look` "icons", "words" or "keys" (words with their key). Each calls `run(action)`.
export function actionButtons(run, look) {
  return Object.entries(ACTIONS).map(([action, { label, key }]) =>
    decides(
      look === "icons"
        ? iconButton(action, `${label} (${key})`, () => run(action))
        : button(label, () => run(action), { symbol: action, key: look === "keys" && key, kind: action }),
    ),
  );
}
