// Traces fetch through the diagnostics channels of undici, the library that implements it.
"use strict";
const { subscribe } = require("node:diagnostics_channel");
const { replace, tap } = require("./http.cjs");
const { Span, headOf, redirected } = require("./span.cjs");

/** @type {WeakMap<object, InstanceType<typeof Span>>} */
const spans = new WeakMap();
/** The original URL of each redirected call that is under way. @type {Map<string, string>} */
const askedFor = new Map();

/**
 * Subscribes to a channel and catches the listener's errors, because a subscriber that throws ends the process.
 * @param {string} channel @param {(message: any) => void} listener
 */
function follow(channel, listener) {
  subscribe(`undici:request:${channel}`, (message) => {
    try {
      listener(message);
    } catch {
      // This call goes untraced.
    }
  });
}

/** @param {{request: any}} message */
function created({ request }) {
  const url = String(request.origin) + request.path;
  if (request.method === "CONNECT" || url.includes(`//${process.env.FLIGHTDECK_HOPS_ADDRESS}/`)) return;
  // The request's headers are one string up to Node 20.11, and a list in later versions.
  const head = () => (typeof request.headers === "string" ? request.headers : headOf(request.headers));
  const given = /^traceparent: (.*)\r?\n/im;
  const span = new Span("c", request.method, url, given.exec(head())?.[1]);
  const add = request.addHeader.bind(request);
  /** @param {string} value */
  function setTraceparent(value) {
    if (typeof request.headers === "string") {
      request.headers = request.headers.replace(given, "");
    } else {
      const at = request.headers.findIndex((/** @type {string} */ name, /** @type {number} */ i) => i % 2 === 0 && /^traceparent$/i.test(name));
      if (at >= 0) request.headers.splice(at, 2);
    }
    add("traceparent", value);
    span.requestHead = head();
  }
  if (span.keepsHeader) span.requestHead = head();
  else setTraceparent(span.traceparent);
  // OpenTelemetry may add its header next, and a callee ignores a request's traceparent if there are two.
  replace(request, "addHeader", (/** @type {string} */ name, /** @type {string} */ value) => {
    if (/^traceparent$/i.test(name)) {
      span.adopt(value);
      setTraceparent(value);
    } else {
      add(name, value);
    }
    return request;
  });
  span.asked = askedFor.get(url) ?? "";
  spans.set(request, span);
  if (request.onBodySent) tap(request, "onBodySent", (chunk) => span.request.add(chunk));
  if (request.onData) tap(request, "onData", (chunk) => span.response.add(chunk));
}

function install() {
  follow("create", created);
  follow("headers", ({ request, response }) => {
    const span = spans.get(request);
    if (!span || response.statusCode < 200) return;
    span.status = response.statusCode;
    span.responseHead = headOf(response.headers);
    span.end();
  });
  follow("trailers", ({ request }) => spans.get(request)?.endBody());
  follow("error", ({ request, error }) => spans.get(request)?.end(error));

  const untraced = globalThis.fetch;
  if (!untraced) return;
  globalThis.fetch = function fetch(input, init = undefined) {
    const redirect = redirected(() => (input instanceof Request ? input.url : String(input)));
    if (!redirect) return untraced(input, init);
    const { href } = redirect.url;
    askedFor.set(href, redirect.asked);
    const moved = async () => {
      if (!(input instanceof Request)) return untraced(href, init);
      // The body is read whole, because a stream would be sent in chunks, which not every server accepts.
      const { method, headers, signal, redirect: following } = input;
      return untraced(href, { method, headers, signal, redirect: following, body: input.body && (await input.arrayBuffer()), ...init });
    };
    return moved().finally(() => askedFor.delete(href));
  };
}

module.exports = { install };
