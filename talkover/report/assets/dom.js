// Shorthands for the document, and the page's wording of times and counts.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Move a class from the nodes `before` to the nodes `after`, and return the latter. */
function moveClass(name, before, after) {
  const kept = new Set(after);
  for (const node of before) if (!kept.has(node)) node.classList.remove(name);
  for (const node of after) node.classList.toggle(name, true);
  return after;
}

const notify = (() => {
  let timer;
  return (message) => {
    byId("notice").textContent = message;
    clearTimeout(timer);
    timer = setTimeout(() => byId("notice").replaceChildren(), 6000);
  };
})();

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const pad = (number) => String(Math.floor(number)).padStart(2, "0");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function clock(seconds) {
  const minutes =
    seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${pad((seconds / 60) % 60)}`;
  return `${minutes}:${pad(seconds % 60)}`;
}
