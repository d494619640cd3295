// Moves the window or a pane, and waits at each stop until the page has reacted.

// In seconds. A throttled scroll listener runs within the first; a counter ticks within the second, and ends within the third.
const REACTION = 0.4, COUNTER_TICK = 0.15, COUNTER_RUN = 5;
const MAX_BUSY_FRAMES = 20, MAX_REQUEST_ROUNDS = 4;

const seconds = () => performance.now() / 1000;
const sleep = (duration) => new Promise((done) => setTimeout(done, duration * 1000));
// A frame from another site draws no frames while it is out of view.
const nextFrame = () => Promise.race([new Promise((done) => requestAnimationFrame(() => setTimeout(done))), sleep(0.25)]);

// The window or a pane, with positions measured from the start of its content.
class ScrollArea {
  constructor(element) {
    this.element = element;
    this.isWindow = isWindowBox(element);
  }

  get top() {
    return this.element.scrollTop;
  }

  get height() {
    return this.isWindow ? innerHeight : this.element.clientHeight;
  }

  get maxTop() {
    return Math.max(0, this.element.scrollHeight - this.height);
  }

  boxOf(element) {
    const range = !element.getClientRects().length && new Range();
    if (range) range.selectNodeContents(element);
    const box = (range || element).getBoundingClientRect();
    const top = box.top + this.top - (this.isWindow ? 0 : this.element.getBoundingClientRect().top);
    return { top, bottom: top + box.height, height: box.height, left: box.left };
  }
}

// Its generators yield whenever the reader should wait for requests, and are told whether there were any.
class Mover {
  stops = 0;
  // The elements whose children or text have changed since this was last cleared.
  changed = new Set();
  #changes = 0;
  #movedAt = seconds();
  #counters = new Map();
  #origins = new Map();
  // The names of the animation-frame callbacks that run whether or not the page is scrolled.
  #endlessLoops;
  #observer = new MutationObserver((records) => records.forEach((record) => this.#note(record)));

  constructor(channel) {
    this.channel = channel;
    this.#endlessLoops = new Set(this.#frameCallbacks());
    const options = { childList: true, characterData: true, subtree: true };
    for (const root of [document, ...descendants(document).map(shadowOf).filter(Boolean)]) this.#observer.observe(root, options);
  }

  // Returns whether the element moved.
  scroll(element, position) {
    if (!this.#origins.has(element)) {
      const { scrollTop: top, scrollLeft: left, style } = element;
      this.#origins.set(element, { top, left, hadStyle: element.hasAttribute("style") });
      // The browser would follow the end of a feed as it grows, and so load it for ever.
      style?.setProperty("overflow-anchor", "none");
    }
    const before = [element.scrollTop, element.scrollLeft];
    element.scrollTo({ ...position, behavior: "instant" });
    const moved = before[0] !== element.scrollTop || before[1] !== element.scrollLeft;
    if (moved) this.#movedAt = seconds();
    return moved;
  }

  // Scrolls only what a person could, so that a carousel stays where it is. Returns whether anything moved.
  reveal(element) {
    let moved = false;
    for (const box of [...ancestorsOf(element).filter((one) => isPane(one)), document.scrollingElement]) {
      const view = new ScrollArea(box);
      const { top, bottom, height } = view.boxOf(element);
      if (top >= view.top && bottom <= view.top + view.height) continue;
      moved = this.scroll(box, { top: top - Math.max(0, view.height - height) / 2 }) || moved;
    }
    return moved;
  }

  // Puts everything back where it was. Returns whether anything moved.
  goBack() {
    return [...this.#origins].filter(([element, { top, left }]) => this.scroll(element, { top, left })).length > 0;
  }

  // Waits for drawing, for requests, and for timers of up to `patience` seconds.
  async *pause(patience = REACTION) {
    this.stops++;
    for (let round = 0; round < MAX_REQUEST_ROUNDS; round++) {
      await this.#drawn();
      const wait = patience && this.#timersDueIn(seconds() - this.#movedAt, patience);
      if (wait) await sleep(wait).then(() => this.#drawn());
      if (patience) await this.#awaitFrameLoops(patience);
      if (!(yield)) return;
    }
  }

  // Waits for the numbers in view that are counting up, and remembers where they end.
  async awaitCounters() {
    const began = seconds();
    const running = () => [...this.#counters].filter(([, one]) => !one.isEndless && seconds() - one.at < COUNTER_TICK);
    for (let found; (found = running()).length; await sleep(COUNTER_TICK / 3)) {
      for (const [element, counter] of found) {
        if (isInWindow(element)) counter.isEndless = seconds() - began > COUNTER_RUN;
        else counter.at = 0;
      }
    }
    for (const [element, counter] of this.#counters) {
      if (counter.ticks >= 3 && !counter.isEndless && isInWindow(element)) counter.shown = element.textContent;
      counter.ticks = 0;
    }
  }

  // A counter may go back to its start when it leaves the view. What a person saw is put back.
  finish() {
    this.#observer.disconnect();
    for (const [element, { shown }] of this.#counters) {
      if (shown && element.childNodes.length === 1 && !isInWindow(element)) element.firstChild.textContent = shown;
    }
    for (const [element, { hadStyle }] of this.#origins) {
      element.style?.removeProperty("overflow-anchor");
      if (!hadStyle && element.getAttribute("style") === "") element.removeAttribute("style");
    }
  }

  forgetCounters() {
    for (const [element, { shown }] of this.#counters) if (!shown) this.#counters.delete(element);
  }

  #note({ target }) {
    const element = target instanceof Element ? target : (target.host ?? parentOf(target));
    if (!element) return;
    this.#changes++;
    this.changed.add(element);
    if (element.firstElementChild || !/^\D{0,20}\d.{0,30}$/.test(element.textContent)) return;
    if (!this.#counters.has(element)) this.#counters.set(element, { ticks: 0 });
    const counter = this.#counters.get(element);
    Object.assign(counter, { ticks: counter.ticks + 1, at: seconds() });
  }

  // Waits for a frame in which no text changes.
  async #drawn() {
    await nextFrame();
    for (let frames = 0, before; before !== this.#changes && frames < MAX_BUSY_FRAMES; frames++) {
      before = this.#changes;
      await nextFrame();
    }
  }

  #frameCallbacks() {
    return activity(this.channel).work.filter(([kind]) => kind === "frame").map(([, name]) => name);
  }

  // Some pages time a delay by counting animation frames. A loop that outlasts the wait isn't waited for again.
  async #awaitFrameLoops(patience) {
    const running = () => this.#frameCallbacks().filter((name) => !this.#endlessLoops.has(name));
    const until = seconds() + Math.max(patience, REACTION);
    while (running().length && seconds() < until) await this.#drawn();
    for (const name of running()) this.#endlessLoops.add(name);
  }

  // Returns the time until the timers that were set at this stop have fired, and fast repeating ones have ticked.
  #timersDueIn(elapsed, patience) {
    let wait = 0;
    for (const [kind, , , , delay, age, , lastRunAge] of activity(this.channel).work) {
      const since = Math.min(age, lastRunAge);
      const isAwaited = kind === "timer" ? age <= elapsed : kind === "interval" && (age <= elapsed || since > elapsed - 0.02);
      if (isAwaited && delay <= patience) wait = Math.max(wait, delay - since + 0.005, 0.001);
    }
    return wait;
  }
}

function isInWindow(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return element.isConnected && bottom > 0 && top < innerHeight;
}
