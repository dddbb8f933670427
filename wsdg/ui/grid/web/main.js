// Where Streamlit's components come in: the desk once a page, and each gallery or set of strips.

import "./bar.js";
import "./keys.js";
import "./panel.js";
import "./viewer.js";
import { connect } from "./channel.js";
import { adoptStyles, followTheme } from "./dom.js";
import { Gallery } from "./gallery.js";
import { refreshSheet } from "./sheets.js";
import { Strips } from "./strips.js";
import { views } from "./view.js";

const REMEMBERED = 40;

export function desk({ data, parentElement, setStateValue }) {
  followTheme(parentElement.host);
  connect((mail) => setStateValue("mail", mail), data);
}

// A grid outlives its component, so that its page and filters are still there when Streamlit redraws it.
export function grid({ data, parentElement }) {
  const view = views.get(data.key) ?? new (data.layout === "gallery" ? Gallery : Strips)();
  views.delete(data.key);
  views.set(data.key, view);
  for (const [key, old] of [...views].slice(0, -REMEMBERED)) if (!old.root.isConnected) views.delete(key);
  const isBack = view.root.parentNode !== parentElement;
  if (isBack) {
    adoptStyles(parentElement);
    parentElement.querySelector(".strips")?.remove();
    parentElement.append(view.root);
  }
  view.show(data, isBack);
  refreshSheet(data.source);
}
