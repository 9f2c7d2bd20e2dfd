import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Thrown by a protocol's checks: the request is one that the real service would refuse. */
export class Refused extends Error {
  status: number;
  param?: string;

  constructor(message: string, status = 400, param?: string) {
    super(message);
    this.status = status;
    this.param = param;
  }
}

export function must(condition: unknown, message: string, status?: number) {
  if (!condition) throw new Refused(message, status);
}

export const tokensIn = (value: unknown) => Math.ceil(Buffer.byteLength(JSON.stringify(value ?? "")) / 4);

/** A scripted reply's text and tool calls. `answer` is a decision's answer, or an agent's call of `finish`. */
function contentOf(reply, hasTools: boolean) {
  if (reply.tool) return { text: reply.text, calls: [{ name: reply.tool, input: reply.input ?? {} }] };
  if (!("answer" in reply)) return { text: reply.text, calls: reply.toolCalls ?? [] };
  if (hasTools) return { calls: [{ name: "finish", input: { answer: reply.answer } }] };
  return { text: JSON.stringify({ reason: reply.reason ?? "Scripted.", answer: reply.answer }), calls: [] };
}

/**
 * Serves a model protocol on a local port until the test ends. `script` is a list of replies, or a
 * function (which may be async) from a request to a reply. A reply is as for `scriptedModel`
 * (`answer`, `text`, `tool` with `input`, `toolCalls`) with an optional `stop` reason, or
 * `{ status, message?, headers? }`, `{ hang: true }` or `{ drop: true }`.
 */
export async function serveModel(protocol, script) {
  /** Those that passed the checks: `{ body, headers, text }`, with what `protocol.read` adds. */
  const requests = [];
  /** Why each other request was refused. */
  const refused: string[] = [];

  const server = createServer(async (incoming, response) => {
    const send = (status: number, body: unknown, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    try {
      const raw = await text(incoming);
      must(incoming.method === "POST" && incoming.url === protocol.path, `No route ${incoming.url}`, 404);
      must(!/(?<!\\)(\\\\)*\\ud[89a-f][\da-f]{2}/i.test(raw), "The request body is not valid JSON: lone surrogate");
      const body = JSON.parse(raw);
      protocol.check(body, incoming.headers);
      const request = { body, headers: incoming.headers, text: raw, ...protocol.read(body) };
      const number = requests.push(request);
      const reply = typeof script === "function" ? await script(request) : script[number - 1];
      must(reply, `The script has no reply for request ${number}`);
      if (reply.hang) return;
      if (reply.drop) return incoming.socket.destroy();
      if (!reply.status)
        return send(200, protocol.answer({ ...reply, ...contentOf(reply, !!body.tools) }, body, number));
      // A short wait by default, so that retries don't slow the tests.
      const headers = reply.headers ?? { "retry-after-ms": "1" };
      send(reply.status, protocol.error({ message: "Scripted failure", ...reply }), headers);
    } catch (error) {
      refused.push(error.message);
      send(error.status ?? 400, protocol.error({ status: 400, ...error, message: error.message }));
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, refused };
}
