import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, SkillError } from "../core/errors.js";

// Longer than common clients and proxies keep an idle connection, so that they close it first.
const KEEP_ALIVE_MS = 95_000;
const MOST_CONNECTIONS = 4000;

export interface Listener {
  port: number;
  /** Takes no more connections, and cuts those that are left once `drain` is done. */
  close(drain: () => Promise<void>): Promise<void>;
}

export async function listen(
  handlerFor: (port: number) => (request: Request) => Promise<Response>,
  host: string,
  port: number,
): Promise<Listener> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  server.maxConnections = MOST_CONNECTIONS;
  try {
    await once(server.listen({ port, host, backlog: MOST_CONNECTIONS }), "listening");
  } catch (error) {
    throw new SkillError("cannot_listen", `${messageOf(error)}. Choose another --port or --host.`);
  }
  const taken = (server.address() as AddressInfo).port;
  server.on("request", getRequestListener(handlerFor(taken)));
  return {
    port: taken,
    async close(drain) {
      server.close();
      await drain();
      // The replies to the calls that have just finished are written in this turn of the event loop.
      await new Promise(setImmediate);
      server.closeAllConnections();
    },
  };
}
