// The one line to the server (desk.py). Each mail repeats every action and question that is not yet
// answered, so none is lost when Streamlit merges reruns, and the server skips the numbers that it has seen.

import { emit, on } from "./dom.js";
import selectors from "./selectors.js"; // made by assets.py
import { inOwnTurn } from "./turns.js";

const TAB = Math.random().toString(36).slice(2);
const BATCH = 72;
const RETRY_MS = 5000;
const PAUSE_MS = 700;

export const outbox = [];
export const server = { data: "", newestStep: 0 };
const questions = new Map();
let send, sending, retry, pause, awaitedRun;
let mails = 0,
  actions = 0;
let isInFlight = false,
  hadQuestions = false,
  isPageStale = false,
  isCovered = false;

export function post(action) {
  outbox.push({ ...action, number: ++actions, data: server.data });
  isPageStale = true;
  flush();
  rerunAfterPause();
}

// An urgent question goes to the front, and does not wait for the answers that are on their way.
export function ask(question, isUrgent = false) {
  const key = JSON.stringify(question);
  if (!questions.has(key)) questions.set(key, { question, isUrgent, ...Promise.withResolvers() });
  if (isUrgent || !isInFlight) sending ??= setTimeout(flush);
  markBusy();
  return questions.get(key).promise;
}

function flush() {
  sending = clearTimeout(sending);
  clearTimeout(retry);
  if (!send) return;
  const asked = [...questions.values()].sort((a, b) => b.isUrgent - a.isUrgent).slice(0, BATCH);
  hadQuestions = asked.length > 0;
  isInFlight = true;
  const mail = {
    tab: TAB,
    number: ++mails,
    actions: outbox,
    questions: asked.map(({ question }) => question),
    newest_step: server.newestStep,
  };
  inOwnTurn(() => mail.number === mails && send(mail)); // a later mail says all that this one does
  retry = setTimeout(() => (emit("late", outbox.length > 0), flush()), RETRY_MS);
  markBusy();
}

export function connect(sender, reply) {
  [send, server.run] = [sender, reply.run];
  if (reply.run !== awaitedRun) awaitedRun = undefined;
  const isMine = reply.tab === TAB;
  while (isMine && outbox[0]?.number <= reply.applied) outbox.shift();
  // A mail carries the values of all controls. One may be the visitor's newest, or older than the server's.
  if (reply.is_page_behind) {
    isPageStale = true;
    rerunAfterPause();
  }
  emit("reply", reply);
  for (const [question, answer] of reply.answers) {
    const key = JSON.stringify(question);
    questions.get(key)?.resolve(answer);
    questions.delete(key);
  }
  if (isMine && reply.number === mails) {
    isInFlight = false;
    clearTimeout(retry);
    emit("late", false);
  }
  // One more mail after the last answer, or every later rerun would answer the old questions again.
  if (!isInFlight && (questions.size || hadQuestions || outbox.length)) sending ??= setTimeout(flush);
  markBusy();
}

// The rest of the page (counts, stale results) catches up once the visitor pauses. A run that is under
// way is left to end, or it would be cut off before it has seen the click that started it.
function rerunAfterPause() {
  pause = clearTimeout(pause);
  if (isPageStale && !isCovered) {
    pause = setTimeout(inOwnTurn, PAUSE_MS, rerunPage);
  }
  markBusy();
}

function rerunPage() {
  if (document.querySelector(selectors.running)) return rerunAfterPause();
  [pause, isPageStale, awaitedRun] = [clearTimeout(pause), false, server.run];
  window.wsdgGrid.rerunPage();
  markBusy();
}

addEventListener("click", rerunAfterPause, true);
on("covered", (covered) => {
  isCovered = covered;
  rerunAfterPause();
});

// For scripts that drive the app and must know when it is done.
function markBusy() {
  document.documentElement.toggleAttribute(
    "data-grid-busy",
    Boolean(questions.size || outbox.length || pause || awaitedRun),
  );
}

addEventListener("beforeunload", (event) => {
  if (outbox.length && server.isLate) event.preventDefault();
});
on("late", (isLate) => (server.isLate = isLate));
