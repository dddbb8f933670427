// Which items a gallery shows, and in what order. Nothing here touches the page.

import { decisionOf, labelOf } from "./review.js";

const is = (action) => (sample) => decisionOf(sample)?.action === action;

export const VERDICTS = {
  all: ["All", () => true],
  waiting: ["To review", (sample) => sample.reason && !decisionOf(sample)],
  suspect: ["Suspects", (sample) => sample.reason],
  trusted: ["Trusted", (sample) => sample.isJudged && !sample.reason],
  undecided: ["Undecided", (sample) => !decisionOf(sample)],
  decided: ["Decided", decisionOf],
  keep: ["Kept", is("keep")],
  drop: ["Dropped", is("drop")],
  relabel: ["Relabelled", is("relabel")],
};

// `ranking` is { name, scores } from "more like this" or a search by words, and overrules `sort`.
export const newQuery = () => ({
  verdict: "all",
  facets: {},
  text: "",
  sort: "",
  isReversed: false,
  ranking: null,
});

// For each filter, a function from a sample to its values. A relabelled sample is in its new class.
export function facetsOf(sheet) {
  const stored = sheet.facets.map(([name, column]) => [name, (sample) => [column[sample.row]]]);
  const reasons = ({ reason, unusable, copy }) => [reason, unusable, copy];
  return new Map([["Class", (sample) => [labelOf(sample)]], ["Reason", reasons], ...stored]);
}

// Everything but the verdict, so that the verdicts' counts can follow the other filters.
export function filtered(items, sheet, query) {
  for (const [name, values] of facetsOf(sheet)) {
    const wanted = query.facets[name];
    if (wanted) items = items.filter(({ sample }) => values(sample).includes(wanted));
  }
  const words = query.ranking?.isByWords ? [] : query.text.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return items;
  return items.filter(({ sample }) => {
    sample.searched ??= `${sample.id} ${sample.label} ${sample.text ?? ""}`.toLowerCase();
    return words.every((word) => sample.searched.includes(word));
  });
}

// Scores sort lowest first, which is most doubtful first. The margin breaks ties, and no score comes last.
export function sorted(items, sheet, { sort, isReversed, ranking }) {
  const sign = isReversed ? -1 : 1;
  const scores = ranking ? ranking.scores.map((score) => -score) : sheet.scores[sort];
  if (scores) {
    const ties = sheet.scores.Margin ?? scores;
    return items.toSorted(({ sample: { row: a } }, { sample: { row: b } }) => {
      const missing = (scores[a] === null) - (scores[b] === null);
      return missing || sign * (scores[a] - scores[b] || ties[a] - ties[b]);
    });
  }
  if (sort !== "Name") return isReversed ? items.toReversed() : items;
  const { compare } = new Intl.Collator("en", { numeric: true });
  return items.toSorted((a, b) => sign * compare(a.sample.id, b.sample.id));
}
