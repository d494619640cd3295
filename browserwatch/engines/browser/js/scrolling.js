// Meets a monitor's needs from scroll_needs.js. It needs scroll_pauses.js, copies.js and recycled_lists.js.

// A longer page is crossed in longer strides. What it observes for intersection is still visited exactly.
const MAX_STOPS = 100;

// Returns what the page observes for intersection, and what it listens to for scrolling.
function lazyTargets(channel) {
  const targets = { observed: [], scrolled: [] };
  const listening = new AbortController();
  for (const [kind, found] of Object.entries(targets)) {
    addEventListener(`${channel}-${kind}`, (event) => found.push(event.composedPath()[0]), { capture: true, signal: listening.signal });
  }
  dispatchEvent(new Event(`${channel}-targets`));
  listening.abort();
  return targets;
}

class ScrollRun {
  #seen = new Set();
  #standIns = [];
  // The innermost elements of the settled page that the window has yet to reach, last first.
  #leaves = [];

  constructor(channel, query, needs, secondsLeft) {
    Object.assign(this, { channel, query, secondsLeft, mover: new Mover(channel) });
    const selectorsOf = (kind) => needs.filter((need) => need[0] === kind).map((need) => need[1]);
    [this.isWholePage, this.ranges, this.nodes] = [selectorsOf("page").length > 0, selectorsOf("range"), selectorsOf("node")];
  }

  // 1. Passes through the window, if the page listens to it, and then through each pane that is wanted.
  // 2. Visits whatever the settled page held or observes that the passes didn't show.
  // 3. Goes back to the start, and then to each single node. The last stays in view.
  // 4. Puts the whole lists in the places of the recycled ones.
  async *run() {
    const { mover } = this;
    if (this.isWholePage || this.ranges.length) {
      const { observed, scrolled } = lazyTargets(this.channel);
      // A link is observed to be prefetched, and an image to be loaded. Neither brings text.
      const bringsNoText = (target) => target.matches("img, video") || (target.matches("a[href]:not(:has(div, p))") && target.textContent);
      this.observed = observed.filter((target) => !bringsNoText(target) && this.#isWanted(target, true));
      this.#noteSeen();
      const hasBlocks = this.observed.some((target) => !target.firstChild && target.clientHeight > 100);
      if (scrolled.some((target) => !(target instanceof Element) || isWindowBox(target)) || hasBlocks) {
        const page = new ScrollArea(document.scrollingElement);
        const end = page.maxTop;
        if (this.isWholePage) this.#leaves = descendants(document).filter((one) => !one.firstElementChild).reverse();
        yield* this.#pass(page);
        if (page.maxTop > end && !this.#standIns.length) yield* this.#visitPushedDown(page);
      }
      for (const pane of scrolled.length ? this.#panes(scrolled) : []) {
        if (mover.reveal(pane)) yield* this.#stop();
        yield* this.#pass(new ScrollArea(pane));
      }
      for (const target of this.observed) {
        if (!this.#seen.has(target) && target.checkVisibility() && mover.reveal(target)) yield* this.#stop();
      }
      if (mover.goBack()) yield* mover.pause();
    }
    for (const element of this.nodes.flatMap((selector) => visibleElements(this.#sight(), selector).slice(0, 1))) {
      if (mover.reveal(element) || window !== top) yield* this.#stop();
    }
    mover.finish();
    scrollState.copies.push(...this.#standIns);
    for (const standIn of this.#standIns) standIn.show();
  }

  async *#stop(patience) {
    this.#noteSeen();
    yield* this.mover.pause(patience);
    await this.mover.awaitCounters();
  }

  // What loaded on the way may have pushed the rest of the settled page beyond the end of the pass.
  async *#visitPushedDown(page) {
    for (let stops = 0; this.#leaves.length && stops < MAX_STOPS; stops++) {
      if (this.mover.scroll(page.element, { top: page.boxOf(this.#leaves.pop()).top - page.height / 4 })) yield* this.#stop();
    }
  }

  // Scrolls through a scroll area as far as its present height, and collects the recycled lists that this reveals.
  async *#pass(view) {
    const { mover } = this;
    const end = view.maxTop;
    const stride = Math.max(view.height * 0.9, end / MAX_STOPS);
    const patience = Math.min(REACTION, this.secondsLeft / 3 / (end / stride + 1));
    const isRange = view.isWindow && !this.isWholePage;
    const collected = new Set();
    let detector = new RecyclingDetector(view);
    mover.changed.clear();
    let top = isRange ? Math.max(0, this.#rangeIn(view).top - stride) : 0;
    for (let isLast = false, isBack = false; !isBack; top += stride) {
      // A short list changes only once on the way down, so the way back is its second chance to be noticed.
      isBack = isLast;
      isLast = top >= (isRange ? Math.min(end, this.#rangeIn(view).bottom) : end);
      if (!mover.scroll(view.element, { top: isBack ? 0 : Math.min(top, end) })) continue;
      yield* this.#stop(isBack ? 0 : patience);
      const containers = detector.check(mover.changed).filter((one) => !collected.has(one) && this.#isWanted(one));
      if (!containers.length) continue;
      this.list = describeNode(containers[0]);
      const options = { wantsColumns: this.#wantsColumns(containers), mostRows: this.query.mostRows };
      const collector = new ListCollector(mover, view, containers, options);
      yield* collector.collect();
      this.list = null;
      this.#standIns.push(...collector.standIns);
      mover.forgetCounters();
      if (!view.isWindow) return;
      for (const { place } of collector.lists) collected.add(place.element);
      [top, detector] = [Math.max(top, view.top - stride), new RecyclingDetector(view)];
      if (view.top >= end) return;
    }
  }

  #sight() {
    const finder = new Finder(document);
    return new Sight(finder, this.query.exclude, { javascript: true, mostText: Infinity });
  }

  // Returns what the values match now. It is kept for one stop.
  #matches() {
    if (this.matches?.stop !== this.mover.stops) {
      const sight = this.#sight();
      const nodes = this.ranges.flatMap((selector) => visibleElements(sight, selector));
      this.matches = { stop: this.mover.stops, sight, nodes: new Set(nodes), holders: new Set(nodes.flatMap(ancestorsOf)) };
    }
    return this.matches;
  }

  #rangeIn(view) {
    const boxes = [...this.#matches().nodes].map((node) => view.boxOf(node));
    return {
      top: boxes.reduce((least, box) => Math.min(least, box.top), view.maxTop),
      bottom: boxes.reduce((most, box) => Math.max(most, box.bottom), 0),
    };
  }

  // An element is wanted if it holds a value's node or lies in one, or with `orNear`, if it is on a screen with one.
  #isWanted(element, orNear = false) {
    const { sight, nodes, holders } = this.#matches();
    if (sight.isExcluded(element)) return false;
    if (this.isWholePage || holders.has(element) || [element, ...ancestorsOf(element)].some((one) => nodes.has(one))) return true;
    if (!orNear) return false;
    const view = new ScrollArea(document.scrollingElement);
    const [box, range] = [view.boxOf(element), (this.matches.range ??= this.#rangeIn(view))];
    return box.bottom >= range.top && box.top <= range.bottom + view.height / 2;
  }

  // Going sideways multiplies the stops, so it is done only for values that aren't complete without it.
  #wantsColumns(containers) {
    const { finder } = this.#matches().sight;
    const isInCell = (node) => containers.some((container) => ancestorsOf(node).indexOf(container) > 0);
    const isComplete = ({ rows, key, link, fields, select, type }) => {
      const [first] = finder.nodes(rows ?? select);
      if (!rows) return type === "count" || (first && isInCell(first));
      const cells = [key ?? link, link ?? key, ...(fields ? Object.values(fields).map((field) => field.select) : [select ?? link])];
      return first && cells.every((cell) => cell && finder.nodes(cell, first).length);
    };
    const specs = Object.values(this.query.values).filter((spec) => this.ranges.includes(spec.rows ?? spec.select));
    return this.isWholePage || !specs.every(isComplete);
  }

  #panes(scrolled) {
    const { sight } = this.#matches();
    // A pane with a scrollbar of its own making hides its overflow, and listens.
    const scrolls = (element) => isPane(element, scrolled.includes(element) ? /auto|scroll|hidden/ : undefined);
    const isRead = (pane) => sight.isVisible(pane) && !pane.matches("textarea, select") && contentOf(pane) && this.#isWanted(pane);
    return sight.finder.elements.filter((element) => scrolls(element) && isRead(element));
  }

  // An observed element counts as seen only once it is wholly in view, since its observer may ask for that.
  #noteSeen() {
    while (this.#leaves.at(-1)?.getBoundingClientRect().top < innerHeight) this.#leaves.pop();
    for (const target of this.observed ?? []) {
      if (this.#seen.has(target) || !isInWindow(target)) continue;
      const { top, bottom } = target.getBoundingClientRect();
      const panes = ancestorsOf(target).filter((one) => isPane(one)).map((pane) => pane.getBoundingClientRect());
      if ([{ top: 0, bottom: innerHeight }, ...panes].every((box) => top >= box.top - 1 && bottom <= box.bottom + 1)) this.#seen.add(target);
    }
  }
}

Object.assign(browserwatch, {
  startScrolling(channel, query, needs, secondsLeft) {
    for (const need of needs) scrollState.met.add(needKey(need, query.exclude));
    scrollState.run = new ScrollRun(channel, query, needs, secondsLeft);
    scrollState.steps = scrollState.run.run();
    return browserwatch.scrollOn(false);
  },

  // Goes on until the reader should wait for requests. `list` names the recycled list that is being collected.
  async scrollOn(hadRequests) {
    const { run, steps } = scrollState;
    try {
      const { done } = await steps.next(hadRequests);
      return { done, stops: run.mover.stops, list: run.list };
    } catch (error) {
      if (error instanceof Incomplete) return { done: true, list: run.list, problem: error.message };
      throw error;
    }
  },

  revealFrame(frame) {
    const element = typeof frame === "number" ? numberedFrames[frame] : browserwatch.frameElement(frame);
    element?.scrollIntoView({ block: "nearest", behavior: "instant" });
  },

  // Returns a number that changes when scrolling has changed what the document holds or shows.
  contentDigest() {
    const sight = plainSight();
    const text = `${sight.finder.elements.length} ${textOf(sight, document, {}).text} ${document.body?.textContent}`;
    let digest = 0;
    for (let i = 0; i < text.length; i++) digest = (Math.imul(digest, 31) + text.charCodeAt(i)) | 0;
    return digest;
  },
});
