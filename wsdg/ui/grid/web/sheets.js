// What is known of each sample (sheet.py), fetched once, and its picture, fetched when it is shown.

import { ask } from "./channel.js";
import { emit, on } from "./dom.js";

const REMEMBERED_PICTURES = 3000;
const REMEMBERED_SHEETS = 12;
const POLL_MS = 1500;

export const sheets = new Map();
const pictures = new Map();
const polls = new Map();

export async function refreshSheet(source) {
  const answer = await ask(["sheet", source, sheets.get(source)?.version ?? ""]);
  if (answer.ids && answer.version !== sheets.get(source)?.version) {
    const sheet = sheets.get(source) ?? { source, samples: new Map() };
    const isRejudged = sheet.judged !== answer.judged;
    sheets.delete(source);
    sheets.set(source, unpack(sheet, answer));
    if (sheets.size > REMEMBERED_SHEETS) sheets.delete(sheets.keys().next().value);
    emit("sheet", { source, isRejudged });
  }
  clearTimeout(polls.get(source));
  if (answer.is_growing)
    polls.set(
      source,
      setTimeout(() => refreshSheet(source), POLL_MS),
    );
}

on("reply", (reply) => {
  const isAnswered = reply.answers.some(([[kind]]) => kind === "sheet");
  const known = sheets.get(reply.data);
  if (known && known.version !== reply.version && !isAnswered) refreshSheet(reply.data);
});

// In place, so that selections and open grids keep their samples.
function unpack(sheet, packed) {
  const spread = ({ names, codes }) => codes.map((code) => names[code]);
  const text = Object.entries(packed.text).map(([name, column]) => [name, spread(column)]);
  Object.assign(sheet, packed, {
    isOwn: packed.is_own,
    canSearch: packed.is_own && packed.has_pictures,
    noun: packed.has_pictures ? "picture" : "sample",
    facets: Object.entries(packed.facets).map(([name, column]) => [name, spread(column)]),
    short: new Map(packed.short),
    colours: new Map(packed.colours),
  });
  packed.ids.forEach((id, row) => {
    const sample = sheet.samples.get(id) ?? { id, row, sheet };
    for (const [name, column] of text) sample[name] = column[row];
    sheet.samples.set(id, sample);
  });
  return sheet;
}

export const shortName = (sheet, name) => sheet.short.get(name) ?? name;

// Calls back with { address, is_clip }: at once if the picture is at hand, so that nothing flickers.
export function withPicture({ sheet, id }, use) {
  const key = `${sheet.source} ${id}`;
  if (pictures.has(key)) return use(pictures.get(key));
  return ask(["picture", sheet.source, id]).then((picture) => {
    if (picture.address) pictures.set(key, picture);
    if (pictures.size > REMEMBERED_PICTURES) pictures.delete(pictures.keys().next().value);
    use(picture);
  });
}
