import { z } from "zod";
import { parseOrThrow } from "../../core/schema.js";

export interface MessageItem {
  text: string;
  /** Makes `text` a link. Anything but http or https is ignored. */
  url?: string;
  /** Follows the text, outside the link. */
  detail?: string;
}

export interface MessageSection {
  title: string;
  items: readonly MessageItem[];
  /** How many there are in all, when `items` holds only some. */
  total?: number;
}

/** Every string but `html` is plain text, which each channel shows as it is. */
export interface Message {
  title: string;
  summary?: string;
  sections?: readonly MessageSection[];
  /** Closes the message, and is never left out. */
  link?: { text: string; url: string };
  /** The whole body, for mail only. It is sent as given. */
  html?: string;
  /** For mail only. */
  attachments?: readonly { name: string; content: string | Uint8Array }[];
  /** The language of the words that say what was left out. Default "en". */
  language?: "en" | "zh";
}

const messageSchema = z.strictObject({
  title: z.string().trim().min(1),
  summary: z.string().optional(),
  sections: z
    .array(
      z.object({
        title: z.string(),
        items: z.array(z.object({ text: z.string(), url: z.string().optional(), detail: z.string().optional() })),
        total: z.int().nonnegative().optional(),
      }),
    )
    .optional(),
  link: z.object({ text: z.string(), url: z.string() }).optional(),
  html: z.string().optional(),
  attachments: z.array(z.object({ name: z.string(), content: z.string().or(z.instanceof(Uint8Array)) })).optional(),
  language: z.enum(["en", "zh"]).optional(),
});

export const checkMessage = (message: unknown): Message =>
  parseOrThrow(messageSchema, message, "invalid_message", "The message cannot be delivered");
