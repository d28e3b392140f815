import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname, join } from "node:path";

export const ROOT = join(import.meta.dirname, "../../..");

const FOLDER = "/any/folder/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** A plain file server for `dist/`, away from the root path. With `api`, it stands in for a gateway. */
export class Site {
  url = "";
  /** The calls that the page has made below `api/`. */
  calls: string[] = [];
  /** What the page may call besides this server. */
  connectsTo = "";
  api?: (call: string, request: IncomingMessage, response: ServerResponse) => unknown;

  private server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url ?? "", this.url);
    const path = pathname.startsWith(FOLDER) ? pathname.slice(FOLDER.length) || "index.html" : "missing";
    if (path.startsWith("api/")) {
      const call = path.slice("api/".length) + search;
      this.calls.push(call);
      if (this.api) return this.api(call, request, response);
    }
    const file = await readFile(join(ROOT, "dist", basename(path))).catch(() => undefined);
    response.writeHead(file ? 200 : 404, {
      "Content-Type": TYPES[extname(path)] ?? "text/plain",
      "Content-Security-Policy": `default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' ${this.connectsTo}`,
    });
    return response.end(file);
  });

  static async start(): Promise<Site> {
    const site = new Site();
    await once(site.server.listen(0, "127.0.0.1"), "listening");
    site.url = `http://127.0.0.1:${(site.server.address() as AddressInfo).port}${FOLDER}`;
    return site;
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }
}
