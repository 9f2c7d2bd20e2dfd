import { Readable } from "node:stream";
import MailComposer from "nodemailer/lib/mail-composer";
import SMTPConnection, { type SMTPConnectionSendInfo } from "nodemailer/lib/smtp-connection";
import { messageOf } from "../../core/errors.js";
import { isLoopback } from "../settings.js";
import type { Channel, Outcome, Sending } from "./channel.js";
import { AMPLE_ROOM, type Excerpt, excerptOf } from "./excerpt.js";
import { toHtml, toPlainText } from "./lines.js";
import type { Message } from "./message.js";
import { addressOf, type Settings } from "./settings.js";

const MOST_TEXT_BYTES = 1_000_000;
const MOST_MAIL_BYTES = 25 * 2 ** 20;

type Done<T> = (error?: Error | null, result?: T) => void;
type SmtpError = Error & { code?: string; responseCode?: number; recipient?: string; rejectedErrors?: SmtpError[] };

const excerpt = (message: Message): Excerpt =>
  excerptOf(message, AMPLE_ROOM, (part) => Buffer.byteLength(toPlainText(part)) <= MOST_TEXT_BYTES);

export function emailChannel(settings: Settings<"email">): Channel {
  return {
    type: "email",
    secrets: [settings.password ?? ""],
    recipients: [...new Set(settings.to.map(addressOf))],
    excerpt,
    send: (sending) => send(settings, sending),
    probe: () => inSession<void>(settings, undefined, (_, done) => done()),
  };
}

async function send(settings: Settings<"email">, { message, id, recipients, signal }: Sending): Promise<Outcome> {
  const from = addressOf(settings.from);
  let handedOver = false;
  try {
    const mail = await compose(settings, message, `<${id}@${from.split("@")[1]}>`);
    if (mail.length > MOST_MAIL_BYTES) return { status: "failed", problem: "The mail is over 25 MB" };
    // It is read only once the server has asked for the mail. Until then, nothing can have arrived.
    const content = new Readable({
      read() {
        handedOver = true;
        this.push(mail);
        this.push(null);
      },
    });
    const { accepted, rejectedErrors = [] } = await inSession<SMTPConnectionSendInfo>(
      settings,
      signal,
      (connection, done) => connection.send({ from, to: [...recipients], size: mail.length }, content, done),
    );
    return rejectedErrors.length === 0 ? { status: "sent" } : { ...refusal(rejectedErrors), accepted };
  } catch (thrown) {
    const error = thrown as SmtpError;
    if (handedOver && !error.responseCode) return { status: "unknown", problem: messageOf(error) };
    return refusal(error.rejectedErrors ?? [error]);
  }
}

function refusal(errors: SmtpError[]): Outcome {
  const passing = ({ responseCode, code = "" }: SmtpError): boolean =>
    responseCode ? responseCode < 500 : /^E(CONNECTION|SOCKET|DNS)$/.test(code);
  return {
    status: "failed",
    problem: errors.map(({ recipient, message }) => (recipient ? `${recipient}: ${message}` : message)).join("; "),
    retryInMs: errors.some(passing) ? 0 : undefined,
  };
}

function compose({ from, to }: Settings<"email">, message: Message, messageId: string): Promise<Buffer> {
  const part = excerpt(message);
  const attachments = message.attachments?.map(({ name, content }) => ({
    filename: name,
    content: Buffer.from(content),
  }));
  const mail = { from, to, messageId, subject: part.title, text: toPlainText(part), attachments };
  const headers = { "Auto-Submitted": "auto-generated" };
  return new MailComposer({ ...mail, html: message.html ?? toHtml(part), headers }).compile().build();
}

/** Connects and logs in, then does `work`. The connection closes when it ends or `signal` aborts. */
function inSession<T>(
  { host, port, tls, user, password, timeout }: Settings<"email">,
  signal: AbortSignal | undefined,
  work: (connection: SMTPConnection, done: Done<T>) => void,
): Promise<T> {
  const mode = tls ?? (port === 465 ? "implicit" : isLoopback(host) ? "none" : "starttls");
  const connection = new SMTPConnection({
    host,
    port,
    secure: mode === "implicit",
    requireTLS: mode === "starttls",
    ignoreTLS: mode === "none",
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    socketTimeout: timeout,
  });
  return new Promise((resolve, reject) => {
    const abort = (): void => done(signal?.reason);
    const done: Done<T> = (error, result) => {
      signal?.removeEventListener("abort", abort);
      if (error) reject(error);
      else resolve(result as T);
      if (!error) connection.quit();
      connection.close();
    };
    const orElse = (next: () => void) => (error?: Error | null) => (error ? done(error) : next());
    const begin = (): void => work(connection, done);
    signal?.throwIfAborted();
    signal?.addEventListener("abort", abort);
    connection.on("error", done);
    connection.connect(orElse(() => (user ? connection.login({ user, pass: password }, orElse(begin)) : begin())));
  });
}
