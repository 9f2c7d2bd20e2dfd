import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { StepContext } from "../../core/context.js";
import { messageOf, SkillError } from "../../core/errors.js";
import type { Place } from "../directory.js";
import { pace } from "../pace.js";
import { type Channel, hideSecrets, type Outcome } from "./channel.js";
import { countLeftOut } from "./excerpt.js";
import { checkMessage, type Message } from "./message.js";
import type { ChannelDirectory } from "./open.js";

const MOST_TRIES = 3;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 60_000;
const CUT_SHORT: Outcome = { status: "unknown", problem: "The step was interrupted while it was sending" };

/** The part of a step's argument that `deliver` uses. */
export type DeliveryStep = Pick<
  StepContext,
  "once" | "services" | "signal" | "run" | "idempotencyKey" | "addRisk" | "markSecret"
>;

export interface Delivery {
  channel: string;
  type: string;
  /** "unknown" means that a send was cut short, and may or may not have arrived. The run then has a risk. */
  status: "sent" | "unknown";
  /** How many items the channel didn't show. */
  leftOut: number;
}

// Each try of a step has a `once` of its own.
const messagesOfTry = new WeakMap<object, Map<string, Message>>();

/**
 * Sends `message` to each named channel, and records each result with the run. If any fails, the others
 * still go and it throws `delivery_failed`. A later try of the step then sends only what failed.
 * A step that sends several messages to one channel gives each its own `key`.
 */
export async function deliver(
  step: DeliveryStep,
  names: readonly string[],
  message: Message,
  { key = "" }: { key?: string } = {},
): Promise<Delivery[]> {
  if (!Array.isArray(names)) throw new SkillError("invalid_message", "`deliver` takes a list of channel names.");
  if (names.length === 0) return [];
  const checked = checkMessage(message);
  const targets = [...new Set<string>(names)].map((name) => ({ name, record: JSON.stringify(["deliver", key, name]) }));
  for (const { name, record } of targets) requireOneMessage(step, name, record, checked);

  const directory = await directoryOf({ projectDir: step.run.projectDir, services: step.services });
  const settled = await Promise.allSettled(
    targets.map(async ({ name, record }): Promise<Delivery> => {
      const channel = await directory.open(name);
      for (const secret of channel.secrets) step.markSecret(secret);
      const status = await sendOnce(step, name, channel, checked, record);
      const leftOut = channel.excerpt ? countLeftOut(checked, channel.excerpt(checked)) : 0;
      return { channel: name, type: channel.type, status, leftOut };
    }),
  );
  step.signal.throwIfAborted();
  const deliveries = settled.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  if (deliveries.length === targets.length) return deliveries;
  const problems = settled.flatMap((each, index) =>
    each.status === "rejected" ? [`Not delivered to ${targets[index]?.name}: ${messageOf(each.reason)}`] : [],
  );
  const sent = deliveries.filter(({ status }) => status === "sent").map(({ channel }) => channel);
  if (sent.length > 0) problems.push(`Delivered to ${sent.join(", ")}. A retry sends only what failed.`);
  throw new SkillError("delivery_failed", problems.join("\n"), { retryable: true });
}

export async function directoryOf(place: Place): Promise<ChannelDirectory> {
  return new (await import("./open.js")).ChannelDirectory(place);
}

/**
 * Each send leaves two records: that it began, and how it went. Those of the step's earlier tries are
 * read back in order, so one that began and never ended shows that a process died in the middle.
 */
async function sendOnce(
  step: DeliveryStep,
  name: string,
  channel: Channel,
  message: Message,
  record: string,
): Promise<Delivery["status"]> {
  const { signal } = step;
  const id = createHash("sha256").update(`${step.idempotencyKey}\n${record}`).digest("hex").slice(0, 32);
  let waiting = channel.recipients ?? [name];
  let status: Delivery["status"] = "sent";
  for (let number = 1, tries = 0; waiting.length > 0; number++) {
    let isNew = false;
    const recipients = await step.once(`${record} ${number} began`, async () => {
      await pace(channel.pace, signal);
      isNew = true;
      return waiting;
    });
    const outcome = await step.once(`${record} ${number} ended`, async (): Promise<Outcome> => {
      const { problem, ...rest } = isNew ? await channel.send({ message, id, recipients, signal }) : CUT_SHORT;
      return { ...rest, problem: problem && hideSecrets(channel, problem) };
    });

    const doubtful = outcome.status === "unknown" && !channel.deduplicates;
    const settled = new Set(outcome.status === "sent" || doubtful ? recipients : outcome.accepted);
    waiting = waiting.filter((recipient) => !settled.has(recipient));
    if (doubtful) {
      status = "unknown";
      const doubt = `The message to ${name} may not have arrived (${outcome.problem}).`;
      const advice = "It was not sent again, because this channel would show it twice. Look there.";
      step.addRisk({ code: "delivery_unknown", severity: "high", message: `${doubt} ${advice}` });
    } else if (isNew && outcome.status !== "sent") {
      const leastWait = outcome.status === "unknown" ? 0 : (outcome.retryInMs ?? Infinity);
      if (++tries === MOST_TRIES || leastWait > LONGEST_WAIT_MS) {
        const doubt = outcome.status === "unknown" ? " (it may have arrived; a retry won't show it twice)" : "";
        throw new SkillError("delivery_failed", outcome.problem + doubt);
      }
      await sleep(Math.max(leastWait, FIRST_WAIT_MS * 4 ** (tries - 1)), undefined, { signal });
    }
  }
  return status;
}

/** A second message under the same record would be taken for a repeat of the first, and never sent. */
function requireOneMessage({ once }: DeliveryStep, name: string, record: string, message: Message): void {
  const messages = messagesOfTry.get(once) ?? new Map<string, Message>();
  if (!isDeepStrictEqual(messages.get(record) ?? message, message)) {
    const advice = "Give each its own key, as in deliver(step, names, message, { key }).";
    throw new SkillError("invalid_message", `This step has already sent another message to ${name}. ${advice}`);
  }
  messagesOfTry.set(once, messages.set(record, message));
}
