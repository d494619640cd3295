// Keeps the parts of a page that are marked `data-live` up to date, by fetching the page again.

const EVERY_MILLISECONDS = 4000;
const FOCUSABLE = "a, button, input, select, [tabindex]";
let latest = 0;

export async function refresh() {
  const requestNumber = ++latest;
  const response = await fetch(location.href, { redirect: "manual" }).catch(() => null);
  if (response?.type === "opaqueredirect" || response?.status === 404) return location.reload();
  const text = response?.ok && (await response.text().catch(() => null));
  if (!text || requestNumber !== latest) return;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const replacement = fresh.getElementById(part.id);
    if (replacement && !isInUse(part)) update(part, replacement);
  }
}

function isInUse(part) {
  const selection = getSelection();
  return part.querySelector("dialog[open], [aria-busy]") || (!selection.isCollapsed && selection.containsNode(part, true));
}

/** Updates only what differs, so that focus, scrolling and loaded pictures stay. */
function update(part, replacement) {
  const focused = document.activeElement;
  const place = [...part.querySelectorAll(FOCUSABLE)].indexOf(focused);
  merge(part, replacement);
  if (place >= 0 && !part.contains(document.activeElement)) {
    (document.getElementById(focused.id) ?? part.querySelectorAll(FOCUSABLE)[place])?.focus({ preventScroll: true });
  }
}

function merge(old, fresh) {
  if (old.nodeName === "DETAILS" && fresh.nodeName === "DETAILS") fresh.open = old.open;
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName === "DIALOG" || !old.cloneNode().isEqualNode(fresh.cloneNode())) return old.replaceWith(fresh);
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  if (before.length === after.length) before.forEach((child, index) => merge(child, after[index]));
  else old.replaceChildren(...after);
}

export async function startRefreshing() {
  if (!document.querySelector("[data-live]")) return;
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  for (;;) {
    await new Promise((resume) => setTimeout(resume, EVERY_MILLISECONDS));
    if (!document.hidden) await refresh();
  }
}
