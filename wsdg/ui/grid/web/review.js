// The decisions as the visitor sees them: the server's steps, with the unanswered actions laid on top.

import { outbox, post, server } from "./channel.js";
import { emit, on } from "./dom.js";

let confirmed = new Map();
let steps = [];
let decisions = new Map();

// A decision is { action, label }, or undefined.
export const decisionOf = (sample) => (sample.sheet.isOwn ? decisions.get(sample.id) : undefined);
export const labelOf = (sample) => decisionOf(sample)?.label || sample.label;
export const newClasses = () => new Set([...decisions.values()].map(({ label }) => label).filter(Boolean));

// Takes [id, action, label] for each sample, and returns those that changed something.
export function decide(entries) {
  const changes = entries.filter(([id, action, label]) => {
    const made = decisions.get(id);
    return made?.action !== action || made.label !== label;
  });
  if (changes.length) {
    post({ kind: "decide", changes });
    steps.push(changes);
    record(changes);
    emit("change");
  }
  return changes;
}

// Returns the step that was taken back, if there was one.
export function undo() {
  const step = steps.at(-1);
  if (step) {
    post({ kind: "undo" });
    replay();
  }
  return step;
}

function record(step) {
  for (const [id, action, label] of step) decisions.set(id, { action, label });
}

function replay() {
  steps = [...confirmed.values()];
  for (const action of outbox.filter(({ data }) => data === server.data)) {
    if (action.kind === "undo") steps.pop();
    else steps.push(action.changes);
  }
  decisions = new Map();
  steps.forEach(record);
  emit("change");
}

let replayed = "";
on("reply", (reply) => {
  if (server.data !== reply.data) emit("other data");
  server.data = reply.data;
  confirmed = new Map(reply.steps.map(([serial, step]) => [serial, step ?? confirmed.get(serial)]));
  server.newestStep = Math.max(server.newestStep, reply.steps.at(-1)?.[0] ?? 0);
  const state = `${reply.data} ${reply.applied} ${reply.steps.at(-1)?.[0]}`;
  if (state !== replayed) replay();
  replayed = state;
});
