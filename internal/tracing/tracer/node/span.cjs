// One side of a call, the request that is being served, and redirects.
"use strict";
const { AsyncLocalStorage } = require("node:async_hooks");
const { randomFillSync } = require("node:crypto");
const { existsSync, readFileSync } = require("node:fs");
const { performance } = require("node:perf_hooks");
const { report } = require("./report.cjs");

const MAX_BODY = 16 << 10;
const TRACEPARENT = /^[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-/;
const redirectsFile = process.env.FLIGHTDECK_HOPS_REDIRECTS ?? "";

/** @type {AsyncLocalStorage<Span>} */
const serving = new AsyncLocalStorage();

const entropy = Buffer.alloc(4096);
let spent = entropy.length;

/** @param {number} bytes */
function randomId(bytes) {
  if (spent + bytes > entropy.length) {
    randomFillSync(entropy);
    spent = 0;
  }
  return entropy.toString("hex", spent, (spent += bytes));
}

/** The start of a body, and its size. */
class Body {
  /** @type {Buffer[]} */
  kept = [];
  size = 0;

  /** @param {unknown} chunk @param {unknown} [encoding] */
  add(chunk, encoding) {
    const room = MAX_BODY - this.size;
    if (typeof chunk === "string") {
      const known = typeof encoding === "string" && Buffer.isEncoding(encoding) ? encoding : "utf8";
      if (room > 0) this.kept.push(Buffer.from(chunk.slice(0, 2 * room), known).subarray(0, room));
      this.size += Buffer.byteLength(chunk, known);
    } else if (chunk instanceof Uint8Array) {
      if (room > 0) this.kept.push(Buffer.from(chunk.subarray(0, room)));
      this.size += chunk.length;
    }
  }

  get length() {
    return Math.min(this.size, MAX_BODY);
  }
}

class Span {
  began = performance.now();
  // Date.now counts only milliseconds. The performance clock is finer but stops while the machine sleeps, so it is used
  // only while the two agree.
  start = Math.abs(performance.timeOrigin + this.began - Date.now()) < 2 ? performance.timeOrigin + this.began : Date.now();
  id = randomId(8);
  status = 0;
  asked = "";
  error = "";
  requestHead = "";
  responseHead = "";
  request = new Body();
  response = new Body();
  ended = false;
  /** @type {{toString(): string} | undefined} */
  calls;

  /** @param {"s" | "c"} kind @param {string} method @param {string} url @param {unknown} traceparent the header that the request has already */
  constructor(kind, method, url, traceparent) {
    const given = kind === "s" ? TRACEPARENT.exec(String(traceparent)) : null;
    /** @type {Span | undefined} */
    this.above = kind === "c" ? serving.getStore() : undefined;
    this.kind = kind;
    this.method = method;
    this.url = url;
    /** @type {string} */
    this.trace = this.above?.trace ?? given?.[1] ?? randomId(16);
    /** @type {string} */
    this.parent = this.above?.id ?? given?.[2] ?? "-";
    /** @type {boolean} */
    this.keepsHeader = traceparent !== undefined;
    if (kind === "c") this.adopt(traceparent);
  }

  /**
   * Takes the span's ids from a header, if the service made the header for this call and did not merely pass it on.
   * @param {unknown} traceparent
   */
  adopt(traceparent) {
    const given = TRACEPARENT.exec(String(traceparent));
    if (given && given[2] !== this.above?.parent) [, this.trace, this.id] = given;
  }

  get traceparent() {
    return `00-${this.trace}-${this.id}-01`;
  }

  /** @param {unknown} [failure] */
  end(failure) {
    if (this.ended) return;
    this.ended = true;
    if (failure) this.error = failure instanceof Error ? failure.message || String(Reflect.get(failure, "code")) : String(failure);
    const texts = [this.method, this.url, this.asked, this.error, this.requestHead, this.responseHead];
    this.#report(this.kind, texts, this.request, this.calls?.toString() ?? "");
  }

  /** Reports the response's body, which a caller reads after the call has returned. */
  endBody() {
    this.#report("e", ["", "", "", "", "", ""], new Body(), "");
  }

  /** @param {string} kind @param {string[]} texts @param {Body} request @param {string} calls */
  #report(kind, texts, request, calls) {
    const times = `${Math.round(this.start * 1000)} ${Math.round((performance.now() - this.began) * 1000)}`;
    const lengths = `${texts.map((text) => Buffer.byteLength(text)).join(" ")} ${request.length} ${this.response.length} ${Buffer.byteLength(calls)}`;
    const line = `${kind} ${this.trace} ${this.id} ${this.parent} ${this.status} ${times} ${request.size} ${this.response.size} ${lengths}\n`;
    report(Buffer.concat([Buffer.from(line + texts.join("")), ...request.kept, ...this.response.kept, Buffer.from(calls)]));
  }
}

/** @param {ReadonlyArray<unknown>} pairs names and values in turn */
function headOf(pairs) {
  let head = "";
  for (let i = 0; i + 1 < pairs.length; i += 2) head += `${pairs[i]}: ${pairs[i + 1]}\n`;
  return head;
}

/**
 * Gives the URL to call instead, if a redirect matches. The file of rules exists only while there are redirects.
 * @param {() => string} urlOf
 */
function redirected(urlOf) {
  try {
    if (!existsSync(redirectsFile)) return undefined;
    const { origin, pathname, search, href } = new URL(urlOf());
    for (const rule of readFileSync(redirectsFile, "utf8").split("\n")) {
      const [prefix, target] = rule.split("\t");
      if (target && (origin + pathname + search).startsWith(prefix)) return { url: new URL(target + pathname + search), asked: href };
    }
  } catch {
    // The call goes ahead as it was written, and fails by itself if its URL is wrong.
  }
  return undefined;
}

module.exports = { Span, serving, headOf, redirected };
