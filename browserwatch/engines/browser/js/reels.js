// Reads reels: boxes one line high in which a stack of digits or labels slides, so that only one is in sight.
//
// Other clipped text is kept. A carousel, a ticker or a clamped paragraph would otherwise make text come and go.

const MAX_REEL_CHARACTERS = 200, MAX_LABEL_CHARACTERS = 20;
const DIGITS_IN_ORDER = /0\s*1\s*2\s*3\s*4\s*5|5\s*4\s*3\s*2\s*1\s*0/;

// A digit that a counter has made inert and taken out of the flow is on its way out of sight.
function isRetiredDigit(element, style) {
  if (!element.hasAttribute("inert") || style.position !== "absolute") return false;
  return /^\P{L}{1,12}$/u.test(element.textContent);
}

// Returns the visible texts in a box, each with its range. One text that lists all the digits counts as one for each.
function reelEntries(element) {
  const entries = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    if (!node.parentElement.checkVisibility({ visibilityProperty: true })) continue;
    for (const match of node.data.matchAll(DIGITS_IN_ORDER.test(node.data) ? /\S/g : /\S[^]*/g)) {
      const range = new Range();
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      const text = match[0].trim();
      entries.push({ text, node: text === node.data.trim() ? node : null, parent: node.parentElement, range });
    }
  }
  return entries;
}

// Words that are set up to move are a ticker, whose entries all count.
function holdsStillLabels(element, entries) {
  const isLabel = ({ text, parent }) =>
    text.length <= MAX_LABEL_CHARACTERS && parent !== element && getComputedStyle(parent).display !== "inline";
  const moves = (style) => style.animationName !== "none" || /[1-9]/.test(style.transitionDuration);
  return entries.every(isLabel) && ![element, ...element.querySelectorAll("*")].some((one) => moves(getComputedStyle(one)));
}

// Returns the entry that a reel shows once it has stopped, or null if the element is no reel.
function readReel(element, style) {
  if (!/hidden|clip/.test(style.overflowY) || style.display === "inline" || style.webkitLineClamp !== "none") return null;
  const fontSize = parseFloat(style.fontSize);
  if (element.clientHeight >= 2 * (parseFloat(style.lineHeight) || 1.2 * fontSize)) return null;
  const text = element.textContent.replace(/\s+/g, " ").trim();
  if (!text || text.length > MAX_REEL_CHARACTERS) return null;
  if (/^\d$/.test(text)) return element.clientWidth <= 1.05 * fontSize ? (reelEntries(element)[0] ?? null) : null;
  if (!element.firstElementChild && !DIGITS_IN_ORDER.test(text)) return null;

  const entries = reelEntries(element);
  const hasWords = /\p{L}/u.test(text);
  if (entries.length < 2 || (hasWords && !holdsStillLabels(element, entries))) return null;
  const middle = ({ top, bottom }) => (top + bottom) / 2;
  const levels = new Set(entries.map(({ range }) => Math.round(middle(range.getBoundingClientRect()) / fontSize)));
  if (levels.size < 2) return null;

  const isFinite = (animation) => Number.isFinite(animation.effect.getComputedTiming().endTime);
  const spinning = element.getAnimations({ subtree: true }).filter((one) => one.playState === "running" && isFinite(one));
  for (const animation of spinning) animation.finish();
  const box = element.getBoundingClientRect();
  for (const entry of entries) entry.distance = Math.abs(middle(entry.range.getBoundingClientRect()) - middle(box));
  const [nearest, next] = entries.sort((a, b) => a.distance - b.distance);
  // Two texts in sight are an ordinary line.
  const showsOne = nearest.distance <= box.height / 2 && next.distance >= box.height / 2;
  return showsOne ? { ...nearest, isLabel: hasWords, wasSpinning: spinning.length > 0 } : null;
}
