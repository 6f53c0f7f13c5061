// Storefront places the sample order with the Shop API, and adds Shipping's quote.
import { createServer } from "node:http";

const shop = process.env.SHOP_URL ?? "http://localhost:5180";
const shipping = process.env.SHIPPING_URL ?? "http://localhost:5183";
const port = Number(process.env.PORT ?? 5184);

/**
 * @param {string} url
 * @returns {Promise<any>}
 */
async function get(url) {
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(`${url} answered ${answer.status}`);
  return answer.json();
}

/** @param {{quantity: number}[]} lines */
function countItems(lines) {
  return lines.reduce((sum, line) => sum + line.quantity, 0);
}

async function checkOut() {
  const receipt = await get(`${shop}/orders/sample`);
  const items = countItems(receipt.order.lines);
  const quote = await get(`${shipping}/quote?items=${items}`);
  return { order: receipt.order.id, items, goods: receipt.total, ...quote };
}

const server = createServer(async (request, response) => {
  response.setHeader("Content-Type", "application/json");
  try {
    response.end(JSON.stringify(request.url === "/favicon.ico" ? null : await checkOut()));
  } catch (failure) {
    response.writeHead(502).end(JSON.stringify({ error: String(failure) }));
  }
  console.log(`${request.method} ${request.url} ${response.statusCode}`);
});
server.listen(port, "127.0.0.1", () => console.log(`Storefront is listening on http://localhost:${port}`));
