// Keep, drop, relabel, accept (follow the suggestion) and undo, as every button and key does them.

import { ask } from "./channel.js";
import { choose, pickClass, tell } from "./dialogs.js";
import { button, count, iconButton, number, on } from "./dom.js";
import { addStep, decisionOf, labelOf, lastStep, unconfirmedClasses, undo } from "./review.js";

export const ACTIONS = {
  keep: { label: "Keep", key: "K", done: "kept" },
  drop: { label: "Drop", key: "D", done: "dropped" },
  relabel: { label: "Relabel", key: "R", done: "relabelled" },
};
const isSame = (a, b) => a?.action === b.action && a.label === b.label;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
let toldKey;

// The decision that an action makes of one item; none if that takes a `label` and there is none yet.
// What "keep" and "accept" mean comes with each card, from `meanings` in sample_table.py.
function decisionFor(item, action, label) {
  if (action === "drop") return { action, label: "" };
  if (action === "keep" && !item.label && labelOf(item)) return decisionOf(item); // confirms the chosen class
  if (item.meanings[action] || !label) return item.meanings[action];
  return label === item.label ? { action: "keep", label: "" } : { action: "relabel", label };
}

// Decide items that the visitor has seen. Resolves to false if a question on the way was declined.
// With `keepEarlier`, earlier decisions are left alone without asking.
export async function act(action, items, { keepEarlier = false } = {}) {
  if (!items[0]?.table.isOwn) return false;
  const { table, view } = items[0];
  const unnamed = items.filter((item) => !decisionFor(item, action));
  const label = unnamed.length ? await chooseClass(table, unnamed.length, unnamed) : "";
  if (label === null) return false;
  let changes = items.map((item) => [item, decisionFor(item, action, label)]);
  changes = changes.filter(([item, made]) => !isSame(decisionOf(item), made));
  const fresh = changes.filter(([item]) => !decisionOf(item));
  const conflicts = changes.length - fresh.length;
  const overwrites =
    conflicts > 0 && (items.length === 1 || (await mayOverwrite(fresh.length, conflicts, keepEarlier)));
  if (overwrites === null) return false;
  if (!overwrites) changes = fresh;
  if (!changes.length) return true;
  const copies = changes.flatMap(([item]) => (decisionOf(item) ? [] : (item.copies ?? [])));
  const name = describe(changes, copies.length, table.noun);
  const before = changes.map(([item]) => [item.id, decisionOf(item) ?? null]);
  // A key on one picture holds, even against a decision of another tab that has not been shown here yet.
  const step = { kind: "decide", copies, overwrites: overwrites || items.length === 1 };
  step.changes = changes.map(([item, made]) => [item.id, made]);
  record(step, { name, before, goBack: view?.bookmark(changes[0][0]) }, overwrites ? 0 : conflicts);
  return true;
}

// Decide all that a scope lists, seen or not, less the ids in `except`. The server knows what that would do.
export async function actInBulk(action, { table, scope, size, except = [] }, { keepEarlier = false } = {}) {
  const label = action === "relabel" ? await chooseClass(table, size, []) : "";
  if (label === null) return false;
  const request = { kind: "bulk", scope, except, action, label, overwrites: false };
  let plan = await ask(["bulk", { ...request }], true);
  if (plan.conflicts) request.overwrites = await mayOverwrite(plan.size, plan.conflicts, keepEarlier);
  if (request.overwrites === null) return false;
  if (request.overwrites) plan = await ask(["bulk", { ...request }], true);
  const unlabelled = plan.unlabelled
    ? ` ${number(plan.unlabelled)} have no class yet: use Relabel for those.`
    : "";
  if (!plan.size) return (tell(plan.error ?? `Nothing changed.${unlabelled}`), false);
  const many = count(plan.size, table.noun);
  const verb = ACTIONS[action]?.label ?? "Decide";
  if (plan.harm && !(await choose(`${verb} ${many}?`, plan.harm, [[`${verb} ${many}`, true, "drop"]])))
    return false;
  const name = `${ACTIONS[action]?.done ?? "followed the suggestions for"} ${many}${label && ` as ${label}`}`;
  record(request, { name }, request.overwrites ? 0 : plan.conflicts, unlabelled);
  return true;
}

// Whether a step also changes the earlier decisions that differ from it; null if the visitor cancels.
function mayOverwrite(fresh, conflicts, keepEarlier) {
  if (keepEarlier && fresh) return false;
  const answers = [
    [`Change ${conflicts > 1 ? "them" : "it"}${fresh ? " too" : ""}`, true, fresh ? "plain" : "keep"],
  ];
  if (fresh) answers.push([`Only the other ${number(fresh)}`, false, "keep"]);
  return choose(
    "Change earlier decisions?",
    `You have already decided ${number(conflicts)} of these differently.`,
    answers,
  );
}

function record(action, step, unchanged, more = "") {
  toldKey = addStep(action, step);
  const left = unchanged ? `. ${number(unchanged)} that you had already decided did not change.` : more && ".";
  tell(capital(step.name) + left + more, takeBack);
}

export function takeBack() {
  const step = lastStep();
  toldKey = undefined;
  if (!step) return tell("There is nothing to undo.");
  undo(step);
  step.goBack?.();
  tell(`Undone: ${step.name}`);
}

// The note's Undo must not outlive its step's place as the last one, as when another tab adds a step.
on("change", () => {
  if (toldKey && lastStep()?.key !== toldKey) toldKey = void tell("");
});
on("refused", (why) => (toldKey = void tell(why)));

function describe(changes, copies, noun) {
  const parts = Object.entries(ACTIONS).flatMap(([action, { done }]) => {
    const some = changes.filter(([, made]) => made.action === action);
    const labels = [...new Set(some.map(([, made]) => made.label))];
    const what = changes.length === 1 ? changes[0][0].id : count(some.length, noun);
    return some.length
      ? [`${done} ${what}${labels.length === 1 && labels[0] ? ` as ${labels[0]}` : ""}`]
      : [];
  });
  return parts.join(", ") + (copies ? `, and dropped ${spareCopies(copies)}` : "");
}

export const spareCopies = (size) => `${number(size)} spare ${size === 1 ? "copy" : "copies"}`;

function chooseClass(table, size, items) {
  const present = new Set(items.map(labelOf));
  const taken = new Set([...table.classes.keys(), ...unconfirmedClasses()]);
  const advice = items.map((item) => item.advice).find(Boolean);
  const offered = [...taken].filter((name) => present.size > 1 || !present.has(name));
  offered.sort((a, b) => (b === advice) - (a === advice));
  return pickClass(`Choose a class for ${count(size, table.noun)}`, offered, taken, table);
}

// A decision often changes what lies under the mouse, so the second half of a double click is swallowed.
// The enlarged view's buttons stay where they are, and there each click is about the next picture.
let wasDecision = false;
addEventListener(
  "click",
  (event) => {
    const pressed = event.composedPath().find((node) => node.dataset?.decides);
    if (event.detail < 2 || pressed?.closest(".decide")) wasDecision = Boolean(pressed);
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
