// Connects the official TypeScript MCP client to the command in its arguments.
// Each input line is [method, params], a call of the client; each output line is its result.
import process from "node:process";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: /** @type {Record<string, string>} */ (process.env) }));

// With a progress handler, the server's heartbeat keeps a long call alive.
const options = { onprogress() {}, resetTimeoutOnProgress: true };

for await (const line of createInterface({ input: process.stdin })) {
  const [method, params] = JSON.parse(line);
  const result = method === "callTool" ? await client.callTool(params, undefined, options) : await /** @type {any} */ (client)[method](params);
  process.stdout.write(JSON.stringify(result) + "\n");
}
await client.close();
