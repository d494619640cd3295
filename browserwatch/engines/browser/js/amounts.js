// Builds the text from which a number is read. Markup says little about which digits belong together, so their layout
// decides: raised cents get a decimal mark, and digits that merely stand near each other are separated.

const ENDS_LIKE_AMOUNT = /[\p{Nd}\p{Sc}.,\-−]$/u;
const STARTS_LIKE_AMOUNT = /^[\p{Nd}\p{Sc}.,]/u;
const CENTS = /^\p{Nd}{2} ?[\p{Sc}*]*$/u;
const TWO_DIGITS = /^\p{Nd}{2}(?![.,]?\p{Nd}) ?[\p{Sc}\p{L}.*]{0,4}$/u;
const ENDS_LIKE_PRICE = /[$€£] ?[\p{Nd}.,' ]+$/u;
// extract/joins.py takes the digits after this for cents if the amount has a currency, and otherwise for ambiguous.
const CENTS_IF_MONEY = "٫ ";
const RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

function characterBox(node, index) {
  const range = new Range();
  range.setStart(node, Math.min(index, node.length - 1));
  range.setEnd(node, Math.min(index + 1, node.length));
  return range.getBoundingClientRect();
}

// Describes where the first character of `right` is drawn, compared with the last character of `left`.
function relativeLayout(left, right) {
  const a = characterBox(left.node, left.node.data.trimEnd().length - 1);
  const b = characterBox(right.node, right.node.data.search(/\S/));
  const [before, after] = [left.style, right.style];
  const size = parseFloat(before.fontSize);
  const drawn = a.height > 0 && b.height > 0;
  const distance = Math.max(b.left - a.right, a.left - b.right) / size;
  const sameLine = drawn && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > Math.min(a.height, b.height) / 3;
  const smaller = parseFloat(after.fontSize) < size * 0.9;
  return {
    drawn,
    sameLine,
    smaller,
    touching: sameLine && distance < 0.15,
    near: sameLine && distance < 0.6,
    raised: drawn ? a.bottom - b.bottom > size * (smaller ? 0.3 : 0.15) : Boolean(right.node.parentElement?.closest("sup")),
    restyled: ["fontSize", "color", "fontWeight"].some((name) => before[name] !== after[name]),
  };
}

// Collects a node's text as PlainWriter does, but skips struck-through text and joins digits by their layout.
class AmountWriter {
  parts = [];
  tail = ""; // the end of what is written, without trailing white space
  previous = null;
  spaced = false;
  afterBlock = false; // a block began or ended since the last text
  afterBoundary = false; // a block, a table cell or skipped text came since the last text
  skippedStruck = false;

  constructor(decimal) {
    this.decimal = decimal;
  }

  gap(gap) {
    this.spaced ||= gap === " ";
    this.afterBlock ||= gap === "\n";
    this.afterBoundary ||= gap !== "";
  }

  text(text, node, drawn) {
    const trimmed = text.trim();
    if (drawn?.struck && !this.keepsStruck) {
      this.skippedStruck ||= /\p{Nd}/u.test(text);
      return this.gap(" ");
    }
    this.spaced ||= /^\s/.test(text);
    if (!trimmed) return;
    const current = node instanceof Text ? { node, style: drawn.style } : null;
    const meets = this.previous && current && ENDS_LIKE_AMOUNT.test(this.tail) && STARTS_LIKE_AMOUNT.test(trimmed);
    const written = meets ? this.#joined(trimmed, node, relativeLayout(this.previous, current)) : this.#usualGap(trimmed) + trimmed;
    this.parts.push(written);
    this.tail = (this.tail + written).slice(-40);
    [this.previous, this.spaced, this.afterBlock, this.afterBoundary] = [current, /\s$/.test(text), false, false];
  }

  #usualGap(text) {
    const couldGroup = this.afterBoundary && /\p{Nd}$/u.test(this.tail) && /^\p{Nd}/u.test(text);
    return this.afterBlock || couldGroup ? "\n" : this.spaced ? " " : "";
  }

  #decimalMark() {
    return this.decimal ?? (/\.\p{Nd}{3}$/u.test(this.tail) ? "," : ".");
  }

  #joined(text, node, { drawn, sameLine, smaller, touching, near, raised, restyled }) {
    const digitsMeet = /\p{Nd}$/u.test(this.tail) && /^\p{Nd}/u.test(text);
    if (!digitsMeet) {
      const isFraction = /^\p{Nd}[.,]\p{Nd}/u.test(this.tail.match(/\p{Nd}[.,]?$/u) + text);
      // A price in the next table cell is not the cents of the number before it.
      if (this.afterBoundary && !touching && /\p{Nd}$/u.test(this.tail) && /^\p{Sc} ?\p{Nd}/u.test(text)) return `\n${text}`;
      if (touching || (near && isFraction && (smaller || !this.spaced))) return text;
      return (sameLine && this.afterBlock ? " " : this.#usualGap(text)) + text;
    }
    const hasCents = /\p{Nd}[.,]\p{Nd}{1,2}$/u.test(this.tail);
    const attached = near || !drawn;
    if (attached && CENTS.test(text) && !hasCents && (raised || (smaller && !this.spaced))) {
      return this.#decimalMark() + text;
    }
    if (attached && !hasCents && TWO_DIGITS.test(text)) {
      // Two digits in an element of their own, drawn like the rest: `$219` `95` is a price, but `20` `24` may be a year.
      const ownElement = touching && !this.spaced && node.parentNode !== this.previous.node.parentNode;
      if (ownElement && ENDS_LIKE_PRICE.test(this.tail)) return this.#decimalMark() + text;
      if (ownElement || (raised && /\p{L}/u.test(text))) return CENTS_IF_MONEY + text;
      if (smaller && CENTS.test(text)) return ` ${text}`;
    }
    // A footnote or a power.
    if (attached && raised && /^\d{1,2}$/.test(text)) return hasCents ? "" : RAISED_DIGITS[text[0]];
    if (!this.spaced && !raised && (drawn ? touching : !this.afterBlock)) return text;
    return (this.spaced && near && !this.afterBoundary && !restyled ? " " : "\n") + text;
  }

  toString() {
    return this.parts.join("");
  }
}
