// Runs before the page's scripts, and makes the time that they see later by some milliseconds. Timers are left alone,
// unlike with Playwright's clock, because settling depends on watching them.
(shift) => {
  const RealDate = Date, realNow = Date.now;
  const now = (Date.now = () => realNow() + shift);
  window.Date = new Proxy(RealDate, {
    construct: (target, parts, newTarget) => Reflect.construct(target, parts.length ? parts : [now()], newTarget),
    apply: () => new RealDate(now()).toString(),
  });
  const formats = Intl.DateTimeFormat.prototype;
  const format = Object.getOwnPropertyDescriptor(formats, "format").get, { formatToParts } = formats;
  Object.defineProperty(formats, "format", {
    get() {
      return (date = now()) => format.call(this)(date);
    },
  });
  formats.formatToParts = function (date = now()) {
    return formatToParts.call(this, date);
  };
}
