// Recognises lists that recycle their rows as they are scrolled, and collects all of their rows.

class Incomplete extends Error {}

const MAX_SUSPECTS = 300, SLOW_ROWS_SECONDS = 1;
// A list in the window that grows this often at its end is an endless feed.
const FEED_GROWTHS = 5;

// Returns what tells one row from another, or "" for a spacer.
function contentOf(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data.trim() : "";
  if (NEVER_TEXT.has(node.localName)) return "";
  return node.localName === "img" ? `<${node.src}>` : [...childrenAsDrawn(node)].map(contentOf).join("");
}

// Returns a container's rows in reading order, which in a recycled list need not be that of the document.
function rowsOf(container, view) {
  const rows = [];
  for (const element of container ? elementChildren(container) : []) {
    const content = contentOf(element);
    const { display, visibility, position } = getComputedStyle(element);
    if (!content || display === "none" || visibility !== "visible") continue;
    const box = view.boxOf(element);
    if (box.height && box.bottom > 0) rows.push({ element, content, isSticky: /sticky|fixed/.test(position), ...box });
  }
  return rows.sort((a, b) => (Math.abs(a.top - b.top) > 2 ? a.top - b.top : a.left - b.left));
}

const movingRows = (rows) => rows.filter((row) => !row.isSticky);
const covers = (rows, { top, bottom }) => rows.some((row) => row.top < bottom - 1 && row.bottom > top + 1);

// Rows were recycled if some have left a place that is empty now, while others have come where there were none.
function wereRecycled(before, now) {
  const contents = new Set(now.map((row) => row.content));
  const isGone = (row) => (contents.size === 1 || !contents.has(row.content)) && !covers(now, row);
  return before.length > 1 && now.length > 1 && before.some(isGone) && now.some((row) => !covers(before, row));
}

// Watches the containers that change while one scroll area is scrolled.
class RecyclingDetector {
  #suspects = new Map();

  constructor(view) {
    this.view = view;
  }

  // Returns the outermost containers that have recycled rows since they first changed.
  check(changed) {
    const found = new Set();
    for (const { place, rows } of changed.size ? this.#suspects.values() : []) {
      if (wereRecycled(rows, movingRows(rowsOf(place.element, this.view)))) found.add(place.element);
    }
    const visited = new Set();
    const visit = (element) => {
      if (!element || visited.has(element) || !element.isConnected) return;
      visited.add(element);
      if (element !== this.view.element) visit(drawnParent(element));
      const children = elementChildren(element);
      if (children.length < 2 || this.#suspects.has(element) || this.#suspects.size >= MAX_SUSPECTS) return;
      const pane = [element, ...ancestorsOf(element)].find((one) => one === this.view.element || isPane(one));
      if (pane && pane !== this.view.element) return;
      const rows = movingRows(rowsOf(element, this.view));
      if (rows.length > 1 && rows.at(-1).top > rows[0].top + 2) this.#suspects.set(element, { place: new Place(element), rows });
    };
    for (const element of changed) {
      if (!this.view.isWindow && element !== this.view.element && !ancestorsOf(element).includes(this.view.element)) continue;
      // The page may have replaced the container along with its rows.
      for (const inner of [element, ...descendants(element).slice(0, 8)]) visit(inner);
    }
    changed.clear();
    return [...found].filter((container) => !ancestorsOf(container).some((ancestor) => found.has(ancestor)));
  }
}

class RecycledList {
  copies = [];
  // The last row that has been collected. Each stop must show it again, or start right after it.
  last = null;
  #stickyContents = new Set();

  constructor(container, view) {
    Object.assign(this, { place: new Place(container), view });
  }

  // Returns the rows in view that follow those collected, or null if some between may have been missed.
  newRows() {
    const rows = rowsOf(this.place.element, this.view).filter((row) => !(row.isSticky && this.#stickyContents.has(row.content)));
    const { last, view } = this;
    let fresh = rows;
    if (last) {
      const distance = (row) => Math.abs(row.top - last.top) + Math.abs(row.left - last.left);
      const byDistance = movingRows(rows).sort((a, b) => distance(a) - distance(b));
      const isClose = (row) => distance(row) < last.height / 2;
      const same = byDistance.find((row) => row.content === last.content && distance(row) < view.height);
      const anchor = same && (isClose(same) || !rows.some((row) => row !== same && row.content === same.content)) ? same : byDistance.find(isClose);
      fresh = anchor ? rows.slice(rows.indexOf(anchor) + 1) : rows.filter((row) => row.top > last.top + last.height / 2);
      if (anchor) this.last = anchor;
      else if (fresh.length && movingRows(fresh)[0]?.top - last.bottom > fresh[0].height / 2 && last.bottom < view.top) return null;
    }
    // A list may keep a far row, such as one with the focus. A gap is real only if it is in view.
    let bottom = this.last?.bottom;
    const end = fresh.findIndex((row) => {
      const isApart = row.top - bottom > row.height && (bottom < view.top - 1 || row.top > view.top + view.height);
      if (!row.isSticky) bottom = Math.max(bottom ?? 0, row.bottom);
      return isApart && !row.isSticky;
    });
    return end < 0 ? fresh : fresh.slice(0, end);
  }

  add(rows, copies) {
    this.copies.push(...copies);
    this.firstTop ??= movingRows(rows)[0]?.top;
    this.last = movingRows(rows).at(-1) ?? this.last;
    for (const row of rows) if (row.isSticky) this.#stickyContents.add(row.content);
  }

  // Returns the height that the page has set aside for the list, above or below the rows that it gave.
  missingHeight() {
    let box = this.place.element;
    if (!box || !this.last) return Infinity;
    const content = contentOf(box);
    while (box !== this.view.element && drawnParent(box) && contentOf(drawnParent(box)) === content) box = drawnParent(box);
    const { top, bottom } = box === this.view.element ? { top: 0, bottom: box.scrollHeight } : this.view.boxOf(box);
    return Math.max(this.firstTop - top, bottom - this.last.bottom);
  }
}

// Rows that are all alike, such as "Loading…", may only be waiting for their data.
const seemUnfinished = (rows) => !rows?.length || rows.some((row, i) => i && row.content === rows[i - 1].content && row.top > rows[i - 1].top);

// Collects the lists that one scroll area scrolls. A grid with pinned columns has several, side by side.
class ListCollector {
  standIns = [];

  constructor(mover, view, containers, { wantsColumns, mostRows }) {
    Object.assign(this, { mover, view, mostRows });
    this.lists = containers.map((container) => new RecycledList(container, view));
    const scrollsSideways = (box) => box.scrollWidth > box.clientWidth + 4 && /auto|scroll/.test(getComputedStyle(box).overflowX);
    const scroller = wantsColumns && containers.flatMap((one) => [one, ...ancestorsOf(one)]).find(scrollsSideways);
    this.columns = scroller ? new Columns(scroller) : null;
    this.grid = containers[0].closest("[role=grid], [role=treegrid], [role=table], table");
  }

  // Goes down the lists, one stop at a time:
  //
  // 1. Scrolls the last collected row to the top, or half as far again if rows were missed that way.
  // 2. Copies the rows that follow it, with their other columns.
  // 3. Ends at the bottom. An endless feed is cut at the height that it had at first.
  async *collect() {
    const { mover, view, lists } = this;
    const growths = [];
    if (this.columns) mover.scroll(this.columns.scroller, { left: 0 });
    mover.scroll(view.element, { top: 0 });
    const patience = (yield* this.#drawsRowsLate()) ? REACTION : 0;
    for (let top = 0, reached = 0; ; ) {
      const maxTop = view.maxTop;
      mover.scroll(view.element, { top });
      yield* mover.pause(top ? patience : SLOW_ROWS_SECONDS);
      const isWaiting = (list) => seemUnfinished(rowsOf(list.place.element, view)) || seemUnfinished(list.newRows());
      if (lists.some(isWaiting)) yield* mover.pause(SLOW_ROWS_SECONDS);
      const fresh = lists.map((list) => list.newRows());
      if (fresh.includes(null)) {
        if (top - reached < 4) throw new Incomplete("skips rows as it is scrolled");
        top = (reached + top) / 2;
        continue;
      }
      if (view.maxTop > maxTop + view.height / 2 && top > maxTop - 2 * view.height) growths.push(lists.map((list) => list.copies.length));
      if (view.isWindow && growths.length === FEED_GROWTHS) {
        lists.forEach((list, i) => (list.copies.length = growths[0][i]));
        break;
      }
      yield* this.#add(fresh);
      reached = view.top;
      const ends = lists.map((list) => list.last?.top ?? 0);
      const isPast = lists.every((list) => list.last && list.last.bottom < reached - view.height);
      if (isPast || (reached >= view.maxTop - 2 && fresh.every((rows) => !rows.length))) {
        if (lists.some((list) => list.missingHeight() > view.height)) throw new Incomplete("stopped giving rows before its end");
        break;
      }
      top = Math.min(view.maxTop, Math.max(Math.min(...ends) - 1, reached + view.height / 2));
    }
    this.standIns.push(...lists.map((list) => new StandIn(list.place, list.copies)));
  }

  // Returns whether the rows change once after a move, as placeholders do. Rows that go on changing are live data.
  async *#drawsRowsLate() {
    const shown = () => this.lists.flatMap(({ place }) => rowsOf(place.element, this.view).map((row) => row.content)).join("\n");
    yield* this.mover.pause(0);
    const early = shown();
    yield* this.mover.pause(REACTION);
    const late = shown();
    if (late === early) return false;
    await sleep(REACTION);
    return shown() === late;
  }

  async *#add(fresh) {
    const { columns, lists, view } = this;
    const batches = fresh.map((rows) => {
      const batch = document.createDocumentFragment();
      for (const { element } of rows) batch.append(columns ? columns.copy(element) : deepCopy(element));
      return batch;
    });
    if (columns && fresh.some((rows) => rows.length)) yield* this.#addColumns(fresh, batches);
    lists.forEach((list, i) => list.add(fresh[i], batches[i].children));
    for (const { copies, last } of lists) {
      const expected = copies.length > 100 && !view.isWindow ? (copies.length * view.element.scrollHeight) / last.bottom : copies.length;
      if (expected > this.mostRows) throw new Incomplete(`has over ${this.mostRows.toLocaleString("en")} rows`);
    }
  }

  async *#addColumns(fresh, batches) {
    const { columns, mover, view } = this;
    const { scroller } = columns;
    const cells = columns.hasGrown ? [] : (this.grid?.querySelectorAll("[role=columnheader], thead th") ?? []);
    const headers = [...new Set([...cells].map(drawnParent))].map((row) => ({ place: new Place(row), copy: columns.copy(row) }));
    const direction = getComputedStyle(scroller).direction === "rtl" ? -1 : 1;
    while (mover.scroll(scroller, { left: scroller.scrollLeft + direction * scroller.clientWidth * 0.8 })) {
      yield* mover.pause(0);
      this.lists.forEach(({ place }, i) => {
        const rows = rowsOf(place.element, view).filter((row) => covers(fresh[i], row));
        columns.merge(batches[i], rows.map((row) => row.element), true);
      });
      for (const { place, copy } of headers) if (place.element) columns.merge(copy, elementChildren(place.element));
    }
    mover.scroll(scroller, { left: 0 });
    yield* mover.pause(0);
    if (columns.hasGrown) this.standIns.push(...headers.map(({ place, copy }) => new StandIn(place, [...copy.childNodes])));
    else this.columns = null;
  }
}
