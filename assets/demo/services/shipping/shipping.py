"""Shipping quotes the postage for an order, by what Inventory says it weighs."""

from __future__ import annotations

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlparse
from urllib.request import ProxyHandler, build_opener

INVENTORY = os.environ.get("INVENTORY_URL", "http://localhost:5182")
client = build_opener(ProxyHandler({}))


def postage(grams: int) -> float:
    started_kilos = -(-grams // 1000)
    return round(3.5 + 1.2 * started_kilos, 2)


def quote(items: int) -> dict[str, object]:
    with client.open(f"{INVENTORY}/parcel?items={items}") as answer:
        parcel = json.load(answer)
    price = postage(parcel["grams"])
    return {"from": parcel["warehouse"], "postage": price}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        items = parse_qs(urlparse(self.path).query).get("items", [""])[0]
        try:
            self.answer(200, quote(int(items)))
        except ValueError:
            self.answer(400, {"error": "Ask for /quote?items=3"})
        except OSError as failure:
            self.answer(502, {"error": f"Inventory: {failure}"})

    def answer(self, status: int, content: dict[str, object]) -> None:
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        print(format % args)


if __name__ == "__main__":
    port = int(os.environ.get("PORT", "5183"))
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    print(f"Shipping is listening on http://localhost:{port}")
    server.serve_forever()
