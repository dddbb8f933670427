// Where Streamlit's components come in: the channel once a page, and each gallery, queue or set of strips.

import "./keys.js";
import { connect } from "./channel.js";
import { followTheme, styles } from "./dom.js";
import { inOwnTurn } from "./event_lock.js";
import { Gallery } from "./gallery.js";
import { Queue } from "./queue.js";
import { Strips } from "./strips.js";
import { views } from "./view.js";

const REMEMBERED = 40;

export function channel({ data, parentElement, setStateValue }) {
  followTheme(parentElement.host);
  connect((message) => setStateValue("message", message), data);
}

// A grid outlives its component, so that its page and filters are still there when Streamlit redraws it.
export function grid({ data, parentElement, setTriggerValue }) {
  const Kind = data.screen ? Queue : data.layout === "gallery" ? Gallery : Strips;
  const known = views.get(data.key);
  const view = known?.data.source === data.source && known.constructor === Kind ? known : new Kind();
  views.delete(data.key);
  views.set(data.key, view);
  for (const [key, old] of [...views].slice(0, -REMEMBERED)) if (!old.root.isConnected) views.delete(key);
  if (view.root.parentNode !== parentElement) {
    parentElement.adoptedStyleSheets = [styles];
    parentElement.querySelector(".strips")?.remove();
    parentElement.append(view.root);
  }
  view.goOn = () => inOwnTurn(() => setTriggerValue("next", true));
  view.show(data);
}
