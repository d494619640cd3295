// Collects a page's JSON-LD, microdata and Open Graph tags, and what the page shows where they could disagree.
// extract/products.py chooses the product and the offer.

const PRODUCT_PROPERTY =
  /^(offers|price.*|(low|high)Price|availability|name|url|sku|mpn|gtin\d*|productID|color|size|mainEntity|hasVariant)$/i;
const PRICE_IN_JSON = /(?:price|amount)"\s*:\s*\[?\s*"([^"]{1,40})|price"\s*:\s*([\d.]+)/gi;
const AVAILABILITY_IN_JSON = /availability"\s*:\s*\[?\s*(?:\{\s*"@id"\s*:\s*)?"([^"]{1,80})/gi;
// The first pattern that fits a line decides, so that "not in stock" is never taken for "in stock".
const STOCK_PHRASES = [
  [
    "OutOfStock",
    "out of stock|sold out|not in stock|back in stock|unavailable|not available|no longer available|ausverkauft|" +
      "nicht (mehr )?(auf lager|verfügbar|lieferbar|vorrätig)|rupture|épuisé|indisponible|agotado|sin stock|no disponible|" +
      "esaurito|non disponibile|esgotado|indisponível|uitverkocht|niet (op voorraad|leverbaar)|slutsåld|slut i lager|" +
      "udsolgt|utsolgt|ikke på lager|niedostępny|vyprodáno|není skladem|нет в наличии|stokta yok|tükendi|在庫切れ|売り切れ|품절|缺货|售罄",
  ],
  [
    "InStock",
    "in stock|add to (cart|bag|basket)|auf lager|vorrätig|in den warenkorb|en stock|ajouter au panier|añadir a(l| la) (carrito|cesta)|" +
      "aggiungi al carrello|em estoque|adicionar ao carrinho|op voorraad|in winkelwagen|i lager|på lager|do koszyka|skladem|" +
      "в наличии|в корзину|sepete ekle|在庫あり|カートに入れる|장바구니 담기|加入购物车",
  ],
].map(([availability, phrases]) => [availability, new RegExp(phrases, "iu")]);
const MAX_SHOWN_LINES = 100;
const MAX_SHOWN_LENGTH = 200;

// Splits the page's text into lines, each with the size of its largest digits. Lines above the heading come last.
class ShownLinesWriter extends AmountWriter {
  #sizes = [];
  #headingAt = null;

  constructor(heading) {
    super(null);
    this.heading = heading;
  }

  text(text, node, drawn) {
    if (node?.parentElement?.closest(":disabled, [aria-disabled=true], nav, footer") && !STOCK_PHRASES[0][1].test(text)) return;
    if (node && this.heading?.contains(node)) this.#headingAt ??= this.parts.length;
    super.text(text, node, drawn);
    // The choices in a menu have no node. They count as smaller than any other text.
    if (this.#sizes.length < this.parts.length) {
      this.#sizes.push(node && /\p{Nd}/u.test(text) ? parseFloat(drawn.style.fontSize) : 0);
    }
  }

  lines() {
    const lines = [{ text: "", size: 0, above: Boolean(this.#headingAt) }];
    this.parts.forEach((part, index) => {
      part.split("\n").forEach((text, breaks) => {
        if (breaks) lines.push({ text: "", size: 0, above: index < this.#headingAt });
        const line = lines.at(-1);
        line.text += text;
        if (text) line.size = Math.max(line.size, this.#sizes[index] ?? 0);
      });
    });
    return lines.filter(({ text }) => text.length <= MAX_SHOWN_LENGTH).sort((a, b) => a.above - b.above);
  }
}

// Returns the whole numbers that a text may stand for, so that `1.299,00` and `1299` have one in common.
function wholeNumbers(text) {
  return (text.match(/\d+(?:[.,'’\s]\d{2,3}(?=[.,'’\s]\d{3}))*(?:[.,'’\s]\d{3}(?!\d))?/g) ?? []).flatMap((number) => [
    number.replace(/\D/g, ""),
    ...number.split(/\D/),
  ]);
}

// Only the lines that bear on a choice are returned, so that a clock elsewhere doesn't keep the page from settling.
function shownOnPage(sight, data, heading) {
  const written = [...data.json_ld, JSON.stringify([data.microdata, data.open_graph])].join("\n");
  const distinct = (pattern) => [...new Set([...written.matchAll(pattern)].map((match) => match[1] ?? match[2]))];
  const prices = distinct(PRICE_IN_JSON);
  const comparesPrices = prices.length > 1 || prices.some((price) => /[.,]\d{3}(?!\d)/.test(price));
  const comparesStock = distinct(AVAILABILITY_IN_JSON).length > 1;
  if (!sight.isHtml || !(comparesPrices || comparesStock)) return {};

  const writer = new ShownLinesWriter(heading);
  sight.write(sight.finder.doc, writer);
  const lines = writer.lines();
  const wanted = new Set(comparesPrices ? prices.flatMap(wholeNumbers).filter(Number) : []);
  const withPrices = lines.filter(({ text }) => wholeNumbers(text).some((number) => wanted.has(number)));
  const stock = (comparesStock ? lines : []).map(({ text }) => STOCK_PHRASES.find(([, phrases]) => phrases.test(text)));
  return {
    shown_prices: withPrices.slice(0, MAX_SHOWN_LINES).map(({ text, size }) => [text, size]),
    shown_availability: stock.find(Boolean)?.[0] ?? "",
  };
}

function productData(sight) {
  const found = (selector) => sight.finder.nodes(selector).filter((node) => !sight.isExcluded(node));
  const headings = found("h1").filter((node) => sight.isVisible(node) && node.textContent.trim());
  // Some shops put their logo in an h1 too.
  const heading = headings.find((node) => !node.closest("header:not(main *), nav, [role=banner]")) ?? headings[0];

  const propertyValue = (element) => {
    if (element.hasAttribute("itemscope")) return item(element);
    const attribute = ["content", "href", "value"].find((name) => element.hasAttribute(name));
    return attribute ? element.getAttribute(attribute) : textOf(sight, element, { type: "number", hidden: true }).text;
  };
  const item = (scope) => {
    const properties = { "@type": scope.getAttribute("itemtype")?.split(/\s+/) };
    if (heading && scope.contains(heading)) properties.mainEntityOfPage = true;
    // `itemref` lends an item the properties in other parts of the page.
    const lent = (scope.getAttribute("itemref") ?? "").split(/\s+/).map((id) => sight.finder.doc.getElementById(id));
    for (const root of [scope, ...lent.filter((one) => one && !one.contains(scope) && !scope.hasAttribute("itemprop"))]) {
      const owner = root === scope ? scope : root.parentElement.closest("[itemscope]");
      for (const element of [...(root === scope ? [] : [root]), ...root.querySelectorAll("[itemprop]")]) {
        if (element.parentElement.closest("[itemscope]") !== owner || sight.isExcluded(element)) continue;
        for (const name of (element.getAttribute("itemprop") ?? "").split(/\s+/)) {
          if (PRODUCT_PROPERTY.test(name)) (properties[name] ??= []).push(propertyValue(element));
        }
      }
    }
    return properties;
  };

  const tags = found("meta[content][property], meta[content][name]")
    .map((tag) => [(tag.getAttribute("property") ?? tag.name).toLowerCase(), tag.content])
    .filter(([name]) => /^(og|product):/.test(name));
  const data = {
    json_ld: found("script[type^='application/ld+json' i]").map((script) => sight.spend(script.textContent)),
    microdata: found("[itemscope]:not([itemscope] [itemprop])").map(item),
    open_graph: Object.fromEntries(tags.reverse()),
  };
  return {
    ...data,
    ...shownOnPage(sight, data, heading),
    heading: heading?.textContent.slice(0, MAX_SHOWN_LENGTH) ?? "",
    address: performance.getEntriesByType("navigation")[0]?.name ?? location.href,
    current_address: location.href,
    canonical: found("link[rel=canonical]")[0]?.href ?? "",
  };
}
