// Collects a page's JSON-LD, microdata and Open Graph tags. extract/products.py chooses the product and the offer.

function productData(sight) {
  const found = (selector) => sight.finder.nodes(selector).filter((node) => !sight.isExcluded(node));

  const propertyValue = (element) => {
    if (element.hasAttribute("itemscope")) return item(element);
    const attribute = ["content", "href", "value"].find((name) => element.hasAttribute(name));
    return attribute ? element.getAttribute(attribute) : textOf(sight, element, { type: "number", hidden: true }).text;
  };
  const item = (scope) => {
    const properties = { "@type": scope.getAttribute("itemtype")?.split(/\s+/) };
    for (const element of scope.querySelectorAll("[itemprop]")) {
      if (element.parentElement.closest("[itemscope]") !== scope || sight.isExcluded(element)) continue;
      for (const name of element.getAttribute("itemprop").split(/\s+/)) {
        if (/^(offers|price.*|(low|high)Price|availability|name|mainEntity|hasVariant)$/.test(name)) {
          (properties[name] ??= []).push(propertyValue(element));
        }
      }
    }
    return properties;
  };

  const tags = found("meta[content][property], meta[content][name]");
  return {
    json_ld: found("script[type='application/ld+json' i]").map((script) => sight.spend(script.textContent)),
    microdata: found("[itemscope]:not([itemscope] [itemprop])").map(item),
    open_graph: Object.fromEntries(tags.reverse().map((tag) => [tag.getAttribute("property") ?? tag.name, tag.content])),
  };
}
