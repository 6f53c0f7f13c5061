// Sends spans to the collector without delaying any request. Spans that do not fit in the queue are counted and dropped.
"use strict";
const net = require("node:net");
const { setTimeout } = require("node:timers");

const MAX_QUEUED = 4 << 20;
const BATCH_MS = 25;
const PATIENCE_MS = 10_000;
const EXIT_PATIENCE_MS = 300;

const [host, port] = (process.env.FLIGHTDECK_HOPS_ADDRESS ?? "").split(":");
const token = process.env.FLIGHTDECK_HOPS_TOKEN;

/** @type {Buffer[]} */
let queue = [];
let queuedBytes = 0;
let dropped = 0;
let scheduled = false;
/** @type {{spans: number, reportedDrops: number} | undefined} */
let sending;
/** @type {net.Socket | undefined} */
let socket;

/** @param {Buffer} record */
function report(record) {
  if (queuedBytes + record.length > MAX_QUEUED) {
    dropped++;
    return;
  }
  queue.push(record);
  queuedBytes += record.length;
  schedule();
}

function schedule() {
  if (!scheduled && !sending && queue.length > 0) {
    scheduled = true;
    setTimeout(send, BATCH_MS).unref();
  }
}

function send() {
  scheduled = false;
  if (sending || queue.length === 0) return;
  const head =
    `POST /v1/hops HTTP/1.1\r\nHost: ${host}\r\nFlightdeck-Token: ${token}\r\n` +
    `Flightdeck-Dropped: ${dropped}\r\nContent-Length: ${queuedBytes}\r\n\r\n`;
  sending = { spans: queue.length, reportedDrops: dropped };
  socket ??= connect();
  socket.setTimeout(PATIENCE_MS).write(Buffer.concat([Buffer.from(head), ...queue]));
  queue = [];
  queuedBytes = 0;
}

function connect() {
  const opened = net.connect({ host, port: Number(port), noDelay: true }).unref();
  opened.on("data", (answer) => {
    opened.setTimeout(0);
    settle(answer.toString("latin1", 9, 12) === "200");
  });
  opened.on("timeout", () => opened.destroy());
  opened.on("error", () => {});
  opened.on("close", () => {
    socket = undefined;
    settle(false);
  });
  return opened;
}

/** @param {boolean} delivered */
function settle(delivered) {
  if (sending) dropped += delivered ? -sending.reportedDrops : sending.spans;
  sending = undefined;
  socket?.unref();
  schedule();
}

// Without this, a worker that exits right after its calls would report none of them.
process.on("beforeExit", () => {
  if (queue.length === 0) return;
  send();
  socket?.ref();
  setTimeout(() => socket?.destroy(), EXIT_PATIENCE_MS).unref();
});

module.exports = { report };
