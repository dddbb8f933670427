// Small helpers for building the page. Text goes in as text nodes and attributes only, so it stays text.

import css from "./styles.js"; // made by assets.py

// Such a character in a user's name would reverse the words after it.
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;
const ICONS = {
  keep: "M5 12.5l4.5 4.5L19 7.5",
  drop: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 12.5h9l1-12.5M10.3 11v5M13.7 11v5",
  relabel: "M4 4h7.5l8.5 8.5-7.5 7.5L4 11.5zM8.5 8.5h.01",
  accept: "M4 12h15M13 6l6 6-6 6",
  like: "M9 9h11v11H9zM15 5.5V4H4v11h1.5",
  close: "M6 6l12 12M18 6L6 18",
  previous: "M14.5 5.5L8 12l6.5 6.5",
  next: "M9.5 5.5L16 12l-6.5 6.5",
  undo: "M9 5L4.5 9.5 9 14M4.5 9.5H15a4.75 4.75 0 010 9.5h-4",
  filter: "M4 7h16M7 12h10M10 17h4",
  reverse: "M8 19V5M4.5 8.5L8 5l3.5 3.5M16 5v14M12.5 15.5L16 19l3.5-3.5",
  search: "M10.5 4.5a6 6 0 100 12 6 6 0 000-12zM15 15l5 5",
  size: "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 13.5H20V20h-6.5z",
  play: "M8.5 6v12l9.5-6z",
};

// el("div.card.wide", { title, onclick }, ...children); children that are false or empty are left out.
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  if (classes.length) node.classList.add(...classes); // else Chromium would add an empty attribute
  return fill(node, ...children);
}

// All text is set through here.
export function fill(node, ...children) {
  const displayed = (child) => (typeof child === "string" ? child.replace(DIRECTION_CONTROLS, "") : child);
  node.replaceChildren(...children.flat().filter(Boolean).map(displayed));
  return node;
}

// `shapes` is markup, and so never holds users' text.
export function svg(viewBox, shapes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  node.setAttribute("viewBox", viewBox);
  node.innerHTML = shapes;
  return node;
}

export const icon = (name) => svg("0 0 24 24", `<path d="${ICONS[name]}"/>`);

export function classDot(table, name) {
  const dot = el("i.dot");
  dot.style.background = table.classes.get(name)?.colour ?? "";
  return dot;
}

export function button(label, onclick, { symbol, key, kind = "plain" } = {}) {
  const hint = key && el("kbd", { ariaHidden: "true" }, key);
  return el(`button.button.${kind}`, { onclick }, symbol && icon(symbol), el("span", {}, label), hint);
}

export function iconButton(symbol, label, onclick) {
  return el(`button.icon.${symbol}`, { onclick, title: label, ariaLabel: label }, icon(symbol));
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

// The "local" or the "session" storage. A browser that refuses cookies refuses these too, and then forgets.
export function storage(kind) {
  try {
    return window[`${kind}Storage`];
  } catch {
    return {};
  }
}

const signals = new EventTarget();
export const emit = (name, detail) => signals.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, listener) => signals.addEventListener(name, (event) => listener(event.detail));

export const styles = new CSSStyleSheet();
styles.replaceSync(css);

// What floats above the page lives outside Streamlit's tree, so that no rerun can close it.
const host = document.body.appendChild(el("div.wsdg-layers"));
host.attachShadow({ mode: "open" }).adoptedStyleSheets = [styles];
export const layers = host.shadowRoot.appendChild(el("div.layers"));

// Outside that tree it inherits no theme, so it is given each of Streamlit's variables that the styles use.
const THEME = new Set(css.match(/--st-[\w-]+/g));
export function followTheme(themed) {
  const theme = getComputedStyle(themed);
  for (const name of THEME) host.style.setProperty(name, theme.getPropertyValue(name));
  host.style.colorScheme = theme.colorScheme;
}

// Show or hide a layer that covers the page, which then takes neither clicks nor the Tab key.
export function cover(layer, isShown) {
  if (isShown) layers.append(layer);
  else layer.remove();
  const covering = [...layers.querySelectorAll(".cover")];
  document.getElementById("root").inert = covering.length > 0;
  for (const node of covering) node.inert = node !== covering.at(-1);
  covering.at(-1)?.focus({ preventScroll: true });
  emit("covered", covering.length > 0);
}
