// Reads what is shown without being a text node: words from a stylesheet, and small icons.

// Unicode noncharacters, which extract/icons.py and page/frames.py look for. A page's own are removed from its text.
const ICON_START = "\ufdd0", ICON_END = "\ufdd1", FRAME_MARK = "\ufdd2";
const MARKS = /[\ufdd0-\ufdd2]/g;
// An icon font's characters are private-use ones, which mean nothing as text.
const READABLE = /[^\s\p{Co}\p{Cf}]/u;
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}✓✔✅☑✗✘❌☒⚠]/u;
const HAS_NO_PSEUDO_ELEMENTS = new Set("img input select textarea br hr iframe frame".split(" "));
// Wide enough for a row of stars or a badge.
const ICON_SIZE = { least: 4, width: 128, height: 48 };
// Tooltip libraries keep the title in an attribute of their own, so that the browser doesn't show it too.
const TITLE_ATTRIBUTES = "title data-bs-title data-bs-original-title data-original-title data-tippy-content data-tooltip".split(" ");

// Returns the text that CSS generates in `::before` or `::after`, or "" if that is only decoration.
function generatedText(element, pseudo, elementStyle) {
  if (!(element instanceof HTMLElement) || HAS_NO_PSEUDO_ELEMENTS.has(element.localName)) return "";
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"')) return "";
  let text = "";
  for (const [token] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)"])*\)|"(?:\\.|[^"\\])*"|\//g)) {
    // A script can't learn a counter's value, and what follows a slash is only for screen readers.
    if (token.startsWith("counter")) return "";
    if (token === "/") break;
    if (token[0] === '"') text += token.slice(1, -1).replace(/\\([0-9a-f]{1,2} |.)/g, (_, code) => (code[1] ? " " : code));
  }
  text = text.replace(/\p{Co}/gu, "");
  if (!MEANINGFUL.test(text) || style.display === "none" || style.visibility !== "visible") return "";
  // A transparent one is a tooltip, and one character in a font of its own is a picture.
  if (style.opacity === "0" || style.fontSize === "0px" || isClippedAway(style)) return "";
  if (/^[\p{L}\p{N}]$/u.test(text) && style.fontFamily !== elementStyle.fontFamily) return "";
  if (style.textTransform === "uppercase") text = text.toUpperCase();
  return style.display === "inline" ? text : ` ${text} `;
}

function accessibleName(element) {
  const attribute = (name) => element.getAttribute(name)?.trim();
  const drawnTitle = element.localName === "svg" && element.querySelector(":scope > title")?.textContent.trim();
  const title = drawnTitle || TITLE_ATTRIBUTES.map(attribute).find(Boolean);
  if (attribute("aria-hidden") === "true") return title;
  const labels = attribute("aria-labelledby")?.split(/\s+/).map((id) => element.getRootNode().getElementById(id));
  const labelled = labels?.map((label) => label?.textContent ?? "").join(" ").trim();
  return labelled || attribute("aria-label") || (element.localName === "img" && attribute("alt")) || title;
}

// Returns the text for screen readers that stands in for an icon with no name: inside it, after it, or else before it.
function spokenName(sight, element) {
  const isDecoration = (node) => node instanceof Element && node.matches("svg, i, img, [aria-hidden=true]");
  const beside = (node, way) => {
    do node = node?.[way];
    while (node && !(node instanceof Element) && !(node instanceof Text && node.data.trim()));
    return node;
  };
  const labels = [element.firstElementChild];
  if (isDecoration(element)) {
    const before = beside(element, "previousSibling");
    labels.push(beside(element, "nextSibling"), !isDecoration(beside(before, "previousSibling")) && before);
  }
  return labels.find((label) => label && sight.isSpokenOnly(label) && !sight.isExcluded(label))?.textContent.trim();
}

// Returns an image's size. One that failed to load is drawn as its text, so its attributes say what was meant.
function imageSize(image) {
  if (image.naturalWidth) return image.naturalWidth > 1 ? image.getBoundingClientRect() : { width: 0, height: 0 };
  const [width, height] = ["width", "height"].map((side) => Number(image.getAttribute(side)) || 0);
  return { width: width || height, height: height || width };
}

// Returns the marked name of an element without text, or null unless it has one and is the size of an icon.
function iconOf(sight, element) {
  const name = element.matches("input, select, textarea, iframe") ? "" : accessibleName(element) || spokenName(sight, element);
  if (!name) return null;
  const image = element.localName === "img" ? element : element.querySelector("img");
  const { width, height } = image ? imageSize(image) : element.getBoundingClientRect();
  if (Math.min(width, height) < ICON_SIZE.least || width > ICON_SIZE.width || height > ICON_SIZE.height) return null;
  return { text: `${ICON_START} [${name.replace(MARKS, "").replace(/\s+/g, " ")}] ${ICON_END}`, needsImages: Boolean(image) };
}
