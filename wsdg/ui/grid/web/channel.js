// The one connection to the server (channel.py). Each message repeats every action and question that is not
// yet answered, so none is lost when Streamlit merges reruns, and the server skips those that it has seen.

import { emit, on, storage } from "./dom.js";
import { inOwnTurn } from "./event_lock.js";
import selectors from "./selectors.js"; // made by assets.py

const TAB = Math.random().toString(36).slice(2);
const BATCH = 72;
const [RETRY_MS, POLL_MS, PAUSE_MS] = [4000, 300, 700];

// The actions that the server has not confirmed. They outlast a reload.
export const outbox = JSON.parse(storage("session").wsdgOutbox ?? "[]").map((action, at) => ({
  ...action,
  number: at + 1,
}));
// `isRefresh`: the page's latest run only brought its figures up to date, and the visitor asked for nothing.
// `watched` gives the samples and counts that each reply updates; `alsoShown` are those outside any grid.
export const server = { isRefresh: false, watched: () => ({}), alsoShown: [] };
const questions = new Map();
let send, sending, retry, late, pause, awaitedRun;
let latest = {};
let [messages, actions] = [0, outbox.length];
let [isInFlight, hadQuestions, isControlBehind, isCovered] = [false, false, false, false];

export function post(action) {
  outbox.push({ ...action, number: ++actions, data: latest.data });
  storage("session").wsdgOutbox = JSON.stringify(outbox);
  flush();
  rerunAfterPause();
}

// An urgent question goes to the front, and does not wait for the answers that are on their way.
export function ask(question, isUrgent = false) {
  const key = JSON.stringify(question);
  if (!questions.has(key)) questions.set(key, { question, isUrgent, ...Promise.withResolvers() });
  if (isUrgent || !isInFlight) sendSoon();
  return questions.get(key).promise;
}

export function sendSoon() {
  sending ??= setTimeout(flush);
  markBusy();
}

function flush() {
  sending = clearTimeout(sending);
  clearTimeout(retry);
  if (!send) return;
  const asked = [...questions.values()].sort((a, b) => b.isUrgent - a.isUrgent).slice(0, BATCH);
  [hadQuestions, isInFlight] = [asked.length > 0, true];
  const message = {
    tab: TAB,
    number: ++messages,
    actions: outbox,
    questions: asked.map(({ question }) => question),
    watched: server.watched(),
  };
  inOwnTurn(() => message.number === messages && send(message)); // a later one says all that this one does
  retry = setTimeout(flush, RETRY_MS);
  late ??= setTimeout(emit, RETRY_MS, "late", true);
  markBusy();
}

export function connect(sender, reply) {
  if (reply.run !== latest.run)
    [server.isRefresh, awaitedRun] = [server.isRefresh && Boolean(awaitedRun), undefined];
  if (latest.classes && reply.classes !== latest.classes) emit("other data");
  const isMine = reply.tab === TAB;
  if (isMine && reply.refused && reply.refused[0] !== latest.refused?.[0]) emit("refused", reply.refused[1]);
  [send, latest] = [sender, reply];
  while (isMine && outbox[0]?.number <= reply.applied) outbox.shift();
  storage("session").wsdgOutbox = JSON.stringify(outbox);
  emit("reply", reply);
  for (const [question, answer] of reply.answers) {
    const key = JSON.stringify(question);
    questions.get(key)?.resolve(answer);
    questions.delete(key);
  }
  late = clearTimeout(late);
  emit("late", false);
  if (isMine && reply.number === messages) {
    isInFlight = false;
    clearTimeout(retry);
    if (reply.isLearning) retry = setTimeout(flush, POLL_MS);
  }
  // One more message after the last answer, or every later rerun would answer the old questions again.
  if (!isInFlight && (questions.size || hadQuestions || outbox.length)) sendSoon();
  // A message carries the values of all controls. One may be the visitor's newest, or older than the server's.
  isControlBehind ||= reply.isControlBehind;
  rerunAfterPause();
}

// The rest of the page (counts, buttons, stale results) catches up once the visitor pauses.
function rerunAfterPause() {
  pause = clearTimeout(pause);
  const isBehind = isControlBehind || (latest.isReviewBehind && !latest.isLearning && !awaitedRun);
  if (isBehind && !isCovered) pause = setTimeout(inOwnTurn, PAUSE_MS, rerunPage);
  markBusy();
}

// A run that is under way is left to end, or it would be cut off before it has seen the click that started
// it. A rerun would also close one of the page's dialogs.
function rerunPage() {
  if (document.querySelector(selectors.dialog)) return ((pause = undefined), markBusy());
  if (document.querySelector(selectors.running) || isInFlight) return rerunAfterPause();
  [server.isRefresh, isControlBehind, awaitedRun] = [!isControlBehind, false, latest.run];
  pause = clearTimeout(pause);
  emit("refresh");
  window.wsdgGrid.rerunPage();
  markBusy();
}

function onInput(event) {
  if (!event.composedPath().some((node) => node.matches?.(".strips, .layers"))) server.isRefresh = false;
  rerunAfterPause();
}

for (const kind of ["click", "input"]) addEventListener(kind, onInput, true);
addEventListener("keyup", rerunAfterPause, true);
addEventListener("focus", sendSoon); // another tab may have decided meanwhile
on("covered", (covered) => {
  isCovered = covered;
  rerunAfterPause();
});

// For scripts that drive the app and must know when it is done.
function markBusy() {
  const isBusy = sending || isInFlight || questions.size || latest.isLearning || pause || awaitedRun;
  document.documentElement.toggleAttribute("data-grid-busy", Boolean(isBusy));
}

addEventListener("beforeunload", (event) => {
  if (outbox.length && server.isLate) event.preventDefault();
});
on("late", (isLate) => (server.isLate = isLate));
