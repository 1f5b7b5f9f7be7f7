// Runs in every frame before any of the app's code. It tells the host nothing, so there is nothing to forge:
// errors are read from the browser's own reports, and the hook only keeps the app from suppressing those.
(() => {
  if (window === top) return;
  const { apply, defineProperty } = Reflect;
  const listen = EventTarget.prototype.addEventListener;
  const stop = Event.prototype.stopImmediatePropagation;
  const targetOf = Reflect.getOwnPropertyDescriptor(Event.prototype, "target").get;
  const define = (object, name, value) => defineProperty(object, name, { value, configurable: true, writable: true });

  const hideFromApp = (event) => {
    if (event.isTrusted && apply(targetOf, event, []) === window) apply(stop, event, []);
  };
  const hook = () => {
    apply(listen, window, ["error", hideFromApp, true]);
    apply(listen, window, ["unhandledrejection", hideFromApp, true]);
  };
  hook();

  // Opening the document, which a late write does too, removes every listener.
  const write = Document.prototype.write;
  for (const name of ["open", "write", "writeln"]) {
    const original = Document.prototype[name];
    define(Document.prototype, name, function (...parts) {
      if (name !== "open") {
        apply(write, this, [""]);
        hook();
      }
      const result = apply(original, this, parts);
      hook();
      return result;
    });
  }

  // A frame with no origin of its own is refused storage and cookies.
  const storage = () => {
    const items = Object.create(null);
    const methods = {
      getItem: (key) => items[key] ?? null,
      setItem: (key, value) => void (items[key] = String(value)),
      removeItem: (key) => void delete items[key],
      clear: () => Object.keys(items).forEach((key) => delete items[key]),
      key: (index) => Object.keys(items)[index] ?? null,
      get length() {
        return Object.keys(items).length;
      },
    };
    return new Proxy(items, {
      get: (_, key) => (key in methods ? methods[key] : items[key]),
      set: (_, key, value) => (methods.setItem(key, value), true),
    });
  };
  define(window, "localStorage", storage());
  define(window, "sessionStorage", storage());
  const cookies = new Map();
  defineProperty(Document.prototype, "cookie", {
    configurable: true,
    get: () => [...cookies.values()].join("; "),
    set: (text) => {
      const pair = String(text).split(";")[0].trim();
      cookies.set(pair.split("=")[0], pair);
    },
  });

  // It is refused locks too, which sign-in libraries take as they start. There is no other tab to wait for.
  const request = async (name, ...rest) => rest.at(-1)({ name, mode: "exclusive" });
  define(navigator, "locks", { request, query: async () => ({ held: [], pending: [] }) });

  // Virtual time moves timers, and not the display.
  const { setTimeout, clearTimeout, performance } = window;
  define(window, "requestAnimationFrame", (callback) => setTimeout(() => callback(performance.now()), 16));
  define(window, "cancelAnimationFrame", (id) => clearTimeout(id));
})();
