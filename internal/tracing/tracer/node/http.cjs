// Traces the servers and clients of node:http and node:https.
"use strict";
const http = require("node:http");
const https = require("node:https");
const { syncBuiltinESMExports } = require("node:module");
const { urlToHttpOptions } = require("node:url");
const { Span, serving, headOf, redirected } = require("./span.cjs");

/**
 * Makes a method of one object pass its arguments to a listener before it runs.
 * @param {any} object @param {string} name @param {(first: any, second: any) => void} listener
 */
function tap(object, name, listener) {
  const original = object[name];
  replace(object, name, /** @this {unknown} @param {any[]} args */ function (...args) {
    listener(args[0], args[1]);
    return original.apply(this, args);
  });
}

/** @param {object} object @param {string} name @param {Function} value */
function replace(object, name, value) {
  Object.defineProperty(object, name, { value, writable: true, configurable: true });
}

/**
 * Runs an emitter's listeners on behalf of a span. Otherwise they would run in the context of the connection, which may
 * have been opened for another request.
 * @param {import("node:events").EventEmitter} emitter @param {InstanceType<typeof Span>} span
 */
function emitWithin(emitter, span) {
  const emit = emitter.emit;
  replace(emitter, "emit", (/** @type {[string, ...unknown[]]} */ ...args) => serving.run(span, () => emit.apply(emitter, args)));
}

/** @param {http.OutgoingMessage} message */
const sentHead = (message) => String(Reflect.get(message, "_header") ?? "");

/** @param {any} prototype @param {string} scheme */
function traceServer(prototype, scheme) {
  const wrapped = Object.hasOwn(prototype, "emit") ? prototype.emit : undefined; // set by a library that was loaded earlier
  /** @this {http.Server} @param {[string, http.IncomingMessage, http.ServerResponse]} args */
  function emit(...args) {
    const inherited = () => (wrapped ?? Object.getPrototypeOf(prototype).emit).apply(this, args);
    const [event, request, response] = args;
    if ((event !== "request" && event !== "checkContinue") || !(request instanceof http.IncomingMessage) || !response) return inherited();
    const origin = request.url?.startsWith("/") ? `${scheme}://${request.headers.host ?? ""}` : "";
    const span = new Span("s", request.method ?? "", origin + request.url, request.headers.traceparent);
    span.requestHead = headOf(request.rawHeaders);
    tap(request, "push", (chunk) => span.request.add(chunk));
    for (const name of ["write", "end"]) tap(response, name, (chunk, encoding) => span.response.add(chunk, encoding));
    emitWithin(request, span);
    emitWithin(response, span);
    response.once("close", () => {
      span.status = response.headersSent ? response.statusCode : 0;
      span.responseHead = sentHead(response) + String(Reflect.get(response, "_trailer") ?? "");
      span.end(response.writableEnded ? undefined : "the connection closed before the response was complete");
    });
    return serving.run(span, inherited);
  }
  replace(prototype, "emit", emit);
}

/**
 * Gives the one object of options that a call's arguments amount to.
 * @param {any[]} args @returns {any}
 */
function optionsOf([first, second]) {
  if (typeof first !== "string" && !(first instanceof URL)) return { ...first };
  return { ...urlToHttpOptions(new URL(first)), ...(typeof second === "object" ? second : {}) };
}

/** @param {any} options @param {string} protocol */
function urlOf(options, protocol) {
  const host = options.hostname ?? options.host ?? "localhost";
  const port = options.port ? `:${options.port}` : "";
  return `${options.protocol ?? protocol}//${host.includes(":") && !host.startsWith("[") ? `[${host}]` : host}${port}${options.path ?? "/"}`;
}

const untraced = { "http:": http.request, "https:": https.request };

/** @param {"http:" | "https:"} protocol @param {any[]} args */
function call(protocol, args) {
  const redirect = redirected(() => urlOf(optionsOf(args), protocol));
  if (redirect) {
    const { auth, agent, headers, ...options } = optionsOf(args);
    const kept = Array.isArray(headers) ? headers : Object.fromEntries(Object.entries(headers ?? {}).filter(([name]) => !/^host$/i.test(name)));
    const moved = { host: undefined, port: undefined, defaultPort: undefined, _defaultAgent: undefined, ...urlToHttpOptions(redirect.url) };
    args = [{ ...options, ...moved, auth, headers: kept, agent: redirect.url.protocol === protocol ? agent : undefined }, args.find((arg) => typeof arg === "function")];
    protocol = redirect.url.protocol === "https:" ? "https:" : "http:";
  }
  /** @type {http.ClientRequest} */
  const request = Reflect.apply(untraced[protocol], undefined, args);
  const url = /^https?:/.test(request.path) ? request.path : urlOf(optionsOf(args), protocol);
  if (!url.includes(`//${process.env.FLIGHTDECK_HOPS_ADDRESS}/`)) traceCall(request, url, redirect?.asked ?? "");
  return request;
}

/** @param {http.ClientRequest} request @param {string} url @param {string} asked */
function traceCall(request, url, asked) {
  const above = serving.getStore();
  const span = new Span("c", request.method, url, request.getHeader("traceparent"));
  span.asked = asked;
  if (!request.headersSent && !span.keepsHeader) request.setHeader("traceparent", span.traceparent);
  for (const name of ["write", "end"]) tap(request, name, (chunk, encoding) => span.request.add(chunk, encoding));
  // The tracer taps emit, because adding a listener would change what Node does when the service has none of its own.
  tap(request, "emit", (event, /** @type {http.IncomingMessage} */ response) => {
    span.requestHead ||= sentHead(request);
    if (event === "response" || event === "upgrade") {
      span.status = response.statusCode ?? 0;
      span.responseHead = headOf(response.rawHeaders);
      span.end();
      tap(response, "push", (chunk) => (chunk === null ? span.endBody() : span.response.add(chunk)));
      if (above) emitWithin(response, above);
    } else if (event === "error" || event === "close") {
      span.end(response ?? "the connection closed");
    }
  });
  if (above) emitWithin(request, above);
}

function install() {
  traceServer(http.Server.prototype, "http");
  traceServer(https.Server.prototype, "https");
  for (const [client, protocol] of /** @type {const} */ ([[http, "http:"], [https, "https:"]])) {
    client.request = function request(/** @type {any[]} */ ...args) {
      return call(protocol, args);
    };
    client.get = function get(/** @type {any[]} */ ...args) {
      return call(protocol, args).end();
    };
  }
  syncBuiltinESMExports();
}

module.exports = { install, replace, tap };
