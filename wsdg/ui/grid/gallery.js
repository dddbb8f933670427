// Draws strips of pictures. Text goes in through textContent and attributes only, so it stays text.

function element(tag, className, parent, text) {
  const node = parent.appendChild(document.createElement(tag));
  node.className = className;
  if (text) node.textContent = text;
  return node;
}

function drawCard(card, parent, open) {
  const node = element("div", card.colour ? "card marked" : "card", parent);
  if (card.colour) node.style.setProperty("--mark", card.colour);
  const button = element("button", "picture", node);
  button.title = card.id;
  button.onclick = () => open(card.id);
  const image = element("img", "", button);
  image.alt = card.id;
  if (card.source) image.src = card.source;
  if (card.clip) element("span", "play", node, "▶");
  if (card.caption) element("div", "caption", node, card.caption).title = card.caption;
  return node;
}

function drawTick(card, node, ticked, onChange) {
  const tick = element("button", "tick", node);
  tick.setAttribute("role", "checkbox");
  tick.setAttribute("aria-label", `Select ${card.id}`);
  tick.setAttribute("aria-checked", ticked.has(card.id));
  tick.onclick = () => {
    if (!ticked.delete(card.id)) ticked.add(card.id);
    tick.setAttribute("aria-checked", ticked.has(card.id));
    onChange([...ticked]);
  };
}

// Prefer a number of columns that fills the last row of a full page.
function fitColumns(root, { size, per_page: perPage }) {
  const natural = Math.max(1, Math.floor(root.clientWidth / (size + 6)));
  const even = [natural, natural - 1, natural + 1, natural - 2].find(
    (count) => count >= 0.7 * natural && count <= 1.25 * natural && perPage % count === 0,
  );
  root.style.setProperty("--columns", even ?? natural);
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".strips");
  const content = JSON.stringify(data);
  root.observer?.disconnect();
  root.observer = new ResizeObserver(() => fitColumns(root, data));
  root.observer.observe(root);
  const stop = () => root.observer.disconnect();
  if (root.drawn === content) return stop;
  root.drawn = content;
  root.className = `strips ${data.layout}`;
  root.style.setProperty("--size", `${data.size}px`);
  root.style.setProperty("--count", Math.max(...data.strips.map((strip) => strip.cards.length)));
  root.replaceChildren();
  const ticked = new Set();
  for (const strip of data.strips) {
    const section = element("div", "strip", root);
    if (strip.title) element("div", "title", section, strip.title);
    const cards = element("div", "cards", section);
    for (const card of strip.cards) {
      const node = drawCard(card, cards, (id) => setTriggerValue("opened", id));
      if (data.selectable) drawTick(card, node, ticked, (ids) => setStateValue("ticked", ids));
    }
  }
  return stop;
}
