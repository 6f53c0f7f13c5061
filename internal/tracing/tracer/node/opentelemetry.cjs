// Reports the spans of the service's own OpenTelemetry, such as those of a database or a queue, without touching its exporters.
"use strict";
const { replace } = require("./http.cjs");
const { report } = require("./report.cjs");

/** OpenTelemetry's API sets this global each time that a part of the SDK is registered. */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const SPAN_FILE = /@opentelemetry[\\/]sdk-trace(-base)?[\\/]build[\\/]src[\\/]Span\.js$/;
const INTERNAL = 0;
const ERROR = 2;

/** @type {WeakSet<object>} */
const patched = new WeakSet();

/** @param {[number, number]} time seconds and nanoseconds */
const microseconds = (time) => Math.max(Math.round(time[0] * 1e6 + time[1] / 1e3), 0);

/** @param {any} span a span of the SDK that has ended */
function reportSpan(span) {
  const { traceId, spanId } = span.spanContext();
  const parent = span.parentSpanContext?.spanId ?? span.parentSpanId ?? "-";
  if (!/^[0-9a-f]{32} [0-9a-f]{16} \S+$/.test(`${traceId} ${spanId} ${parent}`)) return;
  // An internal span only connects its children to its parent.
  const attributes = Object.entries(span.kind === INTERNAL ? {} : span.attributes)
    .map(([key, value]) => `${key}: ${String(value).replaceAll("\n", " ")}\n`)
    .join("");
  const error = span.status.code === ERROR ? span.status.message || "failed" : "";
  const texts = ["", String(span.name), "", error, attributes, "", "", "", ""];
  const numbers = [span.kind + 1, microseconds(span.startTime), microseconds(span.duration), 0, 0, ...texts.map((text) => Buffer.byteLength(text))];
  report(Buffer.from(`o ${traceId} ${spanId} ${parent} ${numbers.join(" ")}\n${texts.join("")}`));
}

function patchLoadedSdks() {
  for (const [file, loaded] of Object.entries(require.cache)) {
    const prototype = SPAN_FILE.test(file) ? (loaded?.exports.SpanImpl ?? loaded?.exports.Span)?.prototype : undefined;
    if (!prototype || patched.has(prototype)) continue;
    patched.add(prototype);
    const untraced = prototype.end;
    replace(prototype, "end", /** @this {any} @param {unknown[]} args */ function end(...args) {
      const hadEnded = this.ended;
      untraced.apply(this, args);
      try {
        if (!hadEnded) reportSpan(this);
      } catch {
        // This span is not shown.
      }
    });
  }
}

function install() {
  let registry = Reflect.get(globalThis, REGISTRY);
  if (registry) patchLoadedSdks();
  Object.defineProperty(globalThis, REGISTRY, {
    configurable: true,
    get: () => registry,
    set(value) {
      registry = value;
      patchLoadedSdks();
    },
  });
}

module.exports = { install };
