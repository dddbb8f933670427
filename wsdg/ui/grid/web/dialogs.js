// Questions to the visitor, and the note that says what was just done.

import { button, classDot, el, fill, layers, on } from "./dom.js";

const LISTED = 200;
const NOTE_MS = 6000;

function open(title, build) {
  const { promise, resolve } = Promise.withResolvers();
  const dialog = el("dialog.question", { ariaLabel: title });
  const answer = (value) => (dialog.remove(), resolve(value));
  dialog.onclose = () => answer(null);
  dialog.onclick = (event) => event.target === dialog && event.detail < 2 && answer(null);
  layers.append(fill(dialog, el("div", {}, el("h2", {}, title), build(answer))));
  dialog.showModal();
  return promise;
}

export const isAsking = () => layers.querySelector("dialog") !== null;

// `answers` are [label, value, kind of button]. Resolves to a value, or to null for Cancel.
export function choose(title, text, answers) {
  return open(title, (answer) => {
    const all = [["Cancel", null], ...answers];
    const buttons = all.map(([label, value, kind]) => button(label, () => answer(value), { kind }));
    buttons.at(-1).autofocus = all.at(-1)[2] !== "drop";
    return [el("p", {}, text), el("div.answers", {}, buttons)];
  });
}

// Type to narrow the list, or to name a class that the data does not have yet.
// A class's full name always chooses that class, even the present one, which is otherwise not offered.
export function pickClass(title, offered, taken, table) {
  return open(title, (answer) => {
    const list = el("div.classes", { role: "listbox" });
    const field = el("input.field", { placeholder: "Find a class, or name a new one", maxLength: 200 });
    const option = (name, text = name) =>
      el("button", { role: "option", onclick: () => answer(name) }, classDot(table, name), text);
    field.oninput = () => {
      const typed = field.value.trim();
      const matches = offered.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
      matches.sort((a, b) => (b === typed) - (a === typed));
      const isNew = typed && !taken.has(typed);
      fill(
        list,
        taken.has(typed) && !offered.includes(typed) && option(typed, `Leave in “${typed}”`),
        matches.slice(0, LISTED).map((name) => option(name)),
        isNew && option(typed, `New class “${typed}”`),
      );
    };
    field.oninput();
    const form = el("div", {}, field, list);
    form.onkeydown = (event) => {
      const at = event.target;
      if (event.key === "Enter" && at === field) list.firstChild?.click();
      else if (event.key === "ArrowDown") (at === field ? list.firstChild : at.nextSibling)?.focus();
      else if (event.key === "ArrowUp") (at.previousSibling ?? field).focus();
      else return;
      event.preventDefault();
    };
    return form;
  });
}

const note = layers.appendChild(el("div.note", { role: "status", hidden: true }));
let fading;

// With no text, the note goes.
export function tell(text, undo) {
  fill(note, el("span", {}, text), undo && button("Undo", undo, { symbol: "undo", key: "U" })).hidden = !text;
  clearTimeout(fading);
  fading = setTimeout(() => (note.hidden = true), NOTE_MS);
}

const offline = layers.appendChild(el("div.note.offline", { role: "alert", hidden: true }));
offline.append(
  "The server is not answering. Your decisions are kept in this tab, and are sent when it does.",
);
on("late", (isLate) => (offline.hidden = !isLate));
