// Counts the elements that have a trait, on the page or below one element, without asking the page.

const MAX_STEMS = 1000;
// Some names match in any letter case, so they are counted that way.
const traitKey = (trait) => (trait.css ?? trait.xpath).toLowerCase();

function remembered(memory, key, make) {
  if (!memory.has(key)) memory.set(key, make());
  return memory.get(key);
}

function placesBefore(places, limit) {
  let [low, high] = [0, places.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (places[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Which elements have which traits. An element's place is its number in document order.
class TraitIndex {
  constructor({ elements }) {
    this.elements = elements;
    this.facts = new Map();
    this.places = new Map();
    this.holders = { id: new Map(), class: new Map() };
    this.stems = 0;
    const judged = new Map();
    const judge = (name) => remembered(judged, name, () => judgeName(name));
    const note = (map, key, place) => {
      const places = remembered(map, key, () => []);
      if (places.at(-1) !== place) places.push(place);
    };
    elements.forEach((element, place) => {
      const [traits, labels] = [traitsOf(element, judge), labelsOf(element)];
      this.facts.set(element, { place, end: place + 1, traits, labels });
      for (const trait of [...traits, ...labels]) if (!trait.within) note(this.places, traitKey(trait), place);
      for (const [name, map] of Object.entries(this.holders)) {
        if (element.hasAttribute(name)) note(map, element.getAttribute(name).toLowerCase(), place);
      }
    });
    for (const element of elements.toReversed()) {
      const above = this.facts.get(parentOf(element));
      if (above) above.end = Math.max(above.end, this.facts.get(element).end);
    }
  }

  // How many elements below `scope`, or on the whole page, have a trait.
  count(trait, scope) {
    const places = (trait.places ??= remembered(this.places, traitKey(trait), () => this.#placesOfStem(trait)));
    if (!places) return Infinity;
    if (!scope) return places.length;
    const { place, end } = this.facts.get(scope);
    return placesBefore(places, end) - placesBefore(places, place + 1);
  }

  // Those elements themselves, once they have been counted.
  having({ places }, scope) {
    const { place, end } = this.facts.get(scope);
    return places.slice(placesBefore(places, place + 1), placesBefore(places, end)).map((one) => this.elements[one]);
  }

  holds(outer, inner) {
    const [{ place, end }, other] = [this.facts.get(outer), this.facts.get(inner)];
    return other.place >= place && other.place < end;
  }

  #placesOfStem({ within, word }) {
    if (++this.stems > MAX_STEMS) return null;
    const [stem, found] = [word.toLowerCase(), []];
    for (const [value, places] of this.holders[within]) if (value.includes(stem)) found.push(places);
    return found.flat().sort((a, b) => a - b);
  }
}
