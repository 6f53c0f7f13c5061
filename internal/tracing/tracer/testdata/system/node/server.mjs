import { once } from "node:events";
import { createServer, request as call } from "node:http";
import https from "node:https";
import { buffer, text } from "node:stream/consumers";
import { sign } from "./sign.cjs";

/** @param {string} route @returns {Promise<string>} */
async function forward(route) {
  const [client, url, traceparent] = route.slice(0, route.indexOf("\n")).split(" ");
  const body = route.slice(route.indexOf("\n") + 1);
  if (client === "fetch") return (await fetch(url, { method: "POST", body, headers: traceparent ? { traceparent } : {} })).text();
  const sent = (url.startsWith("https") ? https.request : call)(url, { method: "POST" }).end(body);
  const [response] = await once(sent, "response");
  return text(response);
}

/** @param {import("node:http").IncomingMessage} request @param {import("node:http").ServerResponse} response */
async function handle(request, response) {
  const [path, id] = String(request.url).split("?id=");
  if (path === "/relay") {
    const route = await text(request);
    const told = route === "" ? "" : await forward(route).catch(String);
    const name = sign(Number(id)); // step from here
    response.end(name + told);
  } else if (path === "/stream") {
    for (let i = 0; i < 48; i++) response.write(String.fromCharCode(48 + i).repeat(65536));
    response.end();
  } else {
    response.end(path === "/echo" ? await buffer(request) : process.env.PRELOADED);
  }
}

createServer(handle).listen(Number(process.env.PORT), "127.0.0.1");
