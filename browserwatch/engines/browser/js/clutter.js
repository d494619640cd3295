// Recognises consent banners and advert frames, which are no part of a page's own text.

// The ids and classes that consent managers give to their outermost element.
const CONSENT_MANAGER = new RegExp(
  "(^|\\s)(onetrust-(consent|banner|pc)-sdk|CybotCookiebotDialog|CookiebotWidget|didomi-host|qc-cmp2-container|" +
    "sp_message_container\\S*|usercentrics-(root|cmp-ui)|cc-main|cc-window|cc-revoke|klaro|fc-consent-root|" +
    "truste-consent-track|cky-consent-container|cmplz-cookiebanner|osano-cm-window|iubenda-cs-banner|cmpbox|cmpwrapper|" +
    "BorlabsCookieBox|tarteaucitronRoot|axeptio_overlay|cookiescript_injected|shopify-pc__banner)(\\s|$)",
);
const BANNER_NAME = /(cookies?|gdpr|ccpa|tcf)[-_ ]?(banner|bar|consent|law)|consent[-_ ]?(banner|bar|manager)/i;
const OVERLAY_NAME = /cookie|gdpr|(^|[^a-z])tcf|privacy-mgmt/i;
const COOKIE_WORD = new RegExp(
  "cookie|eväste|çerez|ciastecz|\\bsüti|\\bkakor|sīkdat|slapuk|küpsis|piškot|kolačić|galetes|témoins|informasjonskaps|" +
    "vafrakök|бисквитк|колачић|куки|クッキー|쿠키|คุกกี้|कुकी|কুকি|עוגיות|کوکی|تعريف الارتباط|كوكيز",
  "i",
);
// Only in English may a cookie well be a biscuit, so English text has to say more.
const ENGLISH = /\b(the|our|and|are|this|today|with|you|now|out)\b/i;
const CONSENT_WORDS = /\bus(e|es|ing)\b[^.]{0,30}cookies|accept|reject|agree|consent|privacy|cookie (policy|settings)/i;
const CONTROLS = "button, a, input, [role=button]";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog]";
const MAX_BANNER_ELEMENTS = 3000, MAX_BAR_CHARACTERS = 1000;

// The IAB's standard sizes.
const ADVERT_SIZES = new Set(
  ("728x90 970x90 970x250 980x120 930x180 468x60 234x60 320x50 300x50 320x100 300x100 300x250 336x280 250x250 " +
    "200x200 180x150 240x400 120x600 160x600 300x600 300x1050").split(" "),
);
const ADVERT_HOST = /(^|\.)(doubleclick|googlesyndication|amazon-adsystem|adnxs|criteo|taboola|outbrain|adform|rubiconproject|pubmatic)\.\w+$/;
const ADVERT_NAME = /(^|[^a-z])(ads?|advert\w*|adsbygoogle|adslot|adunit|aswift|sponsored|werbung|anzeige|publici\w+|pubblicit\w*|reklam\w*)([^a-z]|$)/i;

const namesOf = (element) => `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;

// `textOf` returns an element's visible text. It is called only for elements that are likely to be banners.
function isConsentBanner(element, style, textOf) {
  const names = namesOf(element);
  if (CONSENT_MANAGER.test(names)) return true;
  const isDialog = element.localName === "dialog" || /dialog/.test(element.getAttribute("role"));
  const isOverlay = isDialog || /fixed|sticky/.test(style.position);
  if (!isOverlay && !BANNER_NAME.test(names)) return false;

  const parts = descendants(element);
  const has = (selector) => parts.some((part) => part.matches(selector));
  // An application's shell can be fixed too. A layer that holds dialogs is judged one dialog at a time.
  if (parts.length > MAX_BANNER_ELEMENTS || has("main, [role=main]") || (!isDialog && has(`h1, nav, ${DIALOGS}`))) return false;
  if (!isOverlay) return has(CONTROLS) && textOf(element).length <= MAX_BAR_CHARACTERS;
  const frames = parts.filter((part) => part.localName === "iframe");
  if (frames.some((frame) => OVERLAY_NAME.test(`${namesOf(frame)} ${frame.title} ${frame.src.split("?")[0]}`))) return true;
  if (!has(CONTROLS)) return false;
  if (BANNER_NAME.test(names) || (element.parentElement && BANNER_NAME.test(namesOf(element.parentElement)))) return true;

  // A link called "Cookies" in a footer doesn't make the footer a banner.
  const text = textOf(element);
  const prose = parts.filter((part) => part.matches("a, button")).reduce((rest, part) => rest.replace(part.textContent.trim(), ""), text);
  if (COOKIE_WORD.test(prose)) return OVERLAY_NAME.test(names) || !ENGLISH.test(text) || CONSENT_WORDS.test(text);
  if (COOKIE_WORD.test(text) && OVERLAY_NAME.test(`${names} ${element.getAttribute("aria-label")}`)) return true;
  // The IAB's framework announces itself with this frame, and obliges a banner to give the number of its vendors.
  return document.getElementsByName("__tcfapiLocator").length > 0 && /\d+\D{0,20}(partn|parten|parceir|vendor|socios)/i.test(prose);
}

function isAdvertFrame(frame) {
  const host = URL.canParse(frame.src) ? new URL(frame.src).hostname : "";
  const label = frame.getAttribute("title") || frame.getAttribute("aria-label") || "";
  const wrappers = [frame.parentElement, frame.parentElement?.parentElement].filter((one) => one && !one.matches("body, html"));
  const isSlot = (wrapper) => !wrapper.innerText?.trim().includes(" ") && ADVERT_NAME.test(namesOf(wrapper));
  if (ADVERT_HOST.test(host) || ADVERT_NAME.test(`${namesOf(frame)} ${frame.name} ${label}`) || wrappers.some(isSlot)) return true;
  // A frame that the site has given a title, or serves itself, is content whatever its size.
  const site = location.hostname.replace(/^www\./, "");
  const isOwn = host === site || host.endsWith(`.${site}`);
  const sizes = [`${frame.clientWidth}x${frame.clientHeight}`, `${frame.offsetWidth}x${frame.offsetHeight}`];
  return !label && !isOwn && sizes.some((size) => ADVERT_SIZES.has(size));
}
