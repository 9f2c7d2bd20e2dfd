const QUOTED = 300;

/** The start of a service's reply, for an error message. */
export const quote = (reply: string): string => reply.replace(/\s+/g, " ").trim().slice(0, QUOTED);

/** A Retry-After header, in milliseconds from now. */
export function retryAfter(header: string | null): number {
  const wait = /^\d+$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - Date.now();
  return Math.max(wait || 0, 0);
}

/** Reads a body, and stops once it has `mostBytes`. */
export async function readUpTo({ body }: Response, mostBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= mostBytes) break;
  }
  return Buffer.concat(chunks);
}
