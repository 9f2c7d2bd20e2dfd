import { z } from "zod";
import { duration, headerText, secureUrl, text, url, withAnyCaseType } from "../settings.js";

const timeout = duration("30s");
const chat = { url: secureUrl("the URL is a secret"), timeout };

// `fetch` refuses these in a way that can't be told from a send that was cut short.
const CONNECTION_HEADER = /^(connection|content-length|expect|keep-alive|transfer-encoding|upgrade)$/i;

const MAILBOX = /^(?:[^<>\p{Cc}]*<([^\s<>@,;]+@[^\s<>@,;]+)>|([^\s<>@,;]+@[^\s<>@,;]+))$/u;
const mailbox = text.regex(MAILBOX, "Must be a mail address.");
const splitAddresses = (given: unknown): unknown =>
  typeof given === "string" ? (given.match(/(?:"[^"]*"|[^,;，；\n])+/g) ?? []).filter((part) => part.trim()) : given;

export const addressOf = (mailbox: string): string => MAILBOX.exec(mailbox)?.slice(1).find(Boolean) ?? mailbox;

const settingsSchema = z.discriminatedUnion("type", [
  z
    .strictObject({
      type: z.literal("email"),
      host: text,
      port: z.coerce.number<number | string>().int().min(1).max(65_535).default(587),
      tls: z.enum(["implicit", "starttls", "none"]).optional(),
      user: text.optional(),
      password: z.string().min(1).optional(),
      from: mailbox,
      to: z.preprocess<unknown, z.ZodArray<typeof mailbox>, string | readonly string[]>(
        splitAddresses,
        z.array(mailbox).min(1).max(1000),
      ),
      timeout,
    })
    .refine(({ user, password }) => !user === !password, "`user` and `password` go together."),
  z.strictObject({ type: z.literal("slack"), ...chat }),
  z.strictObject({ type: z.literal("feishu"), ...chat, secret: text.optional() }),
  z.strictObject({ type: z.literal("dingtalk"), ...chat, secret: text.optional() }),
  z.strictObject({ type: z.literal("wecom"), ...chat }),
  z.strictObject({
    type: z.literal("webhook"),
    url,
    secret: text.optional(),
    headers: z
      .record(z.string().regex(/^[\w-]+$/), headerText)
      .refine(
        (headers) => !Object.keys(headers).some((name) => CONNECTION_HEADER.test(name)),
        "Leave out Connection, Content-Length, Expect, Keep-Alive, Transfer-Encoding and Upgrade: each request sets its own.",
      )
      .default({}),
    deduplicates: z.boolean().default(false),
    timeout,
  }),
]);

export const channelSchema = withAnyCaseType(settingsSchema);

/** An entry of index/channels.yaml or of `services.channels`. */
export type ChannelSettings = z.input<typeof settingsSchema>;

export type Settings<Type = string> = Extract<z.output<typeof channelSchema>, { type: Type }>;
