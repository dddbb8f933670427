// A gallery's controls: verdicts, search, filters and the order.

import { shortName } from "./card.js";
import { ask } from "./channel.js";
import { choose, tell } from "./dialogs.js";
import { button, el, icon, iconButton, number } from "./dom.js";

const VERDICTS = {
  queue: "To review",
  all: "All",
  waiting: "Undecided suspects",
  suspect: "Suspects",
  trusted: "Trusted",
  undecided: "Undecided",
  decided: "Decided",
  new: "New",
  keep: "Kept",
  drop: "Dropped",
  relabel: "Relabelled",
};
const [TYPING_MS, POLL_MS] = [120, 250];

function menu(name, options, value, change) {
  const listed = options.map(([key, text]) => el("option", { value: key, selected: key === value }, text));
  const node = el("select.field", { ariaLabel: name }, listed);
  node.onchange = () => (node.blur(), change(node.value));
  node.classList.toggle("set", value !== options[0][0]);
  return node;
}

// The queue has an order of its own, so it ends a search.
function showVerdict(gallery, verdict) {
  gallery.ask(
    verdict === "queue" ? { verdict, text: "", words: "", sort: "", isReversed: false } : { verdict },
  );
}

// The verdicts that are asked for most, with their counts, which `paintChips` keeps current.
export function chips(gallery) {
  const verdicts = [gallery.data.screen ? "queue" : "waiting", "all", "new", "keep", "drop", "relabel"];
  const nodes = verdicts.map((verdict) => {
    const onclick = () => showVerdict(gallery, verdict);
    return el("button.chip", { onclick, verdict }, el("span", {}, VERDICTS[verdict]), el("b"));
  });
  return el("div.chips", { role: "group", ariaLabel: "Show" }, nodes);
}

// The chips of the decisions are there from the start, as a new one could push the pictures down a line.
export function paintChips({ root, counts, query }) {
  for (const chip of root.querySelectorAll(".chip")) {
    const size = counts[chip.verdict];
    chip.lastChild.textContent = size === undefined ? "" : number(size);
    chip.ariaPressed = query.verdict === chip.verdict;
    chip.hidden = chip.verdict === "new" && !size && query.verdict !== "new";
  }
}

export function menus(gallery) {
  const { table, query, page } = gallery;
  const facets = page.menus.map(([name, values]) => {
    const options = values.map(([value, size]) => [value, `${shortName(table, value)} (${number(size)})`]);
    const change = (value) => gallery.ask({ facets: { ...query.facets, [name]: value } });
    return menu(name, [["", name], ...options], query.facets[name] ?? "", change);
  });
  if (!gallery.isPaged) return facets;
  const verdicts = Object.entries(VERDICTS).filter(([key]) => !["queue", "all"].includes(key));
  const verdict = menu("Verdict", [["all", "Verdict"], ...verdicts], query.verdict, (key) =>
    showVerdict(gallery, key),
  );
  return [...facets, table.isOwn && verdict, order(gallery)];
}

function order(gallery) {
  const { query, page, data } = gallery;
  const ranking = query.words ? `Like “${query.words}”` : query.like.length > 0 && "Most alike first";
  const names = [page.hasQuality && !data.screen && "Label quality", "As loaded"].filter(Boolean);
  const options = [
    ...(ranking ? [["ranking", ranking]] : []),
    ["", data.order],
    ...names.map((name) => [name, name]),
  ];
  const change = (sort) =>
    gallery.ask({ sort, isReversed: false, like: [], words: "", text: query.words ? "" : query.text });
  const reverse = iconButton("reverse", "Reverse the order", () =>
    gallery.ask({ isReversed: !gallery.query.isReversed }),
  );
  reverse.ariaPressed = query.isReversed;
  return el("div.order", {}, menu("Sort by", options, ranking ? "ranking" : query.sort, change), reverse);
}

const canSearch = ({ data }) => data.is_own && data.has_pictures;

// Typing narrows by name, label and text. Enter asks the text model which pictures show those words.
export function searchBox(gallery) {
  const placeholder = canSearch(gallery) ? "Search names, or words ↵" : "Search names";
  const field = el("input", { type: "search", placeholder, ariaLabel: "Search" });
  const narrow = () =>
    gallery.ask({ text: field.value, words: "", verdict: gallery.isPaged ? gallery.query.verdict : "all" });
  let typing;
  field.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(narrow, TYPING_MS);
  };
  field.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    clearTimeout(typing);
    if (event.key === "Escape") field.value = "";
    if (field.value !== gallery.query.text) narrow();
    field.blur();
    if (event.key === "Enter") searchWords(gallery);
  };
  return el("label.field.search", {}, icon("search"), field);
}

async function searchWords(gallery) {
  const words = gallery.query.text.trim();
  if (!words || !canSearch(gallery)) return;
  const isWanted = () => gallery.root.isConnected && gallery.query.text.trim() === words;
  const showProgress = (progress) => tell(`Searching for “${words}”${progress ? `: ${progress}` : "…"}`);
  showProgress();
  let answer = await ask(["words", words, false], true);
  if (answer.cost) {
    tell("");
    const why = `A picture-and-text model finds what the pictures show. It needs ${answer.cost}.`;
    if (!(await choose("Search by words?", why, [["Search", true, "keep"]]))) return;
  }
  gallery.search.classList.add("searching");
  while (!answer.isDone && !answer.error && isWanted()) {
    showProgress(answer.progress);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    answer = await ask(["words", words, true], true);
  }
  gallery.search.classList.remove("searching");
  tell(answer.error);
  if (answer.isDone && isWanted()) gallery.ask({ verdict: "all", isReversed: false, like: [], words });
}

// What stands in place of the pictures when none matches.
export function emptyNote(gallery) {
  const { table, query } = gallery;
  const text = query.text.trim();
  if (text && canSearch(gallery)) {
    const find = button(`Find pictures of “${text}”`, () => searchWords(gallery), { symbol: "search" });
    return el("div.empty", {}, el("p", {}, "No name or text has these words."), find);
  }
  const said = gallery.isPaged ? `No ${table.noun} matches.` : `Every ${table.noun} here has been decided.`;
  const showAll = () => gallery.ask({ verdict: "all", facets: {}, text: "", words: "" });
  return el("div.empty", {}, el("p", {}, said), button("Show all", showAll));
}
