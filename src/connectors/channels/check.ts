import { messageOf } from "../../core/errors.js";
import type { Place } from "../directory.js";
import { type Channel, hideSecrets } from "./channel.js";
import { type DeliveryStep, directoryOf } from "./deliver.js";

export interface ChannelCheck {
  name: string;
  type?: string;
  ok: boolean;
  /** What is wrong, or how much could be checked. */
  message: string;
}

/** Throws unless each name is a channel whose settings are complete. Call it early, before the run's real work. */
export async function requireChannels(
  { run, services }: Pick<DeliveryStep, "run" | "services">,
  names: readonly string[],
): Promise<void> {
  if (names.length === 0) return;
  const directory = await directoryOf({ projectDir: run.projectDir, services });
  for (const name of names) await directory.open(name);
}

/** Checks every channel and sends nothing. Throws only if index/channels.yaml as a whole is broken. */
export async function checkChannels(place: Place): Promise<ChannelCheck[]> {
  const directory = await directoryOf(place);
  const check = async (name: string): Promise<ChannelCheck> => {
    let channel: Channel | undefined;
    try {
      channel = await directory.open(name);
      await channel.probe?.();
      const message = channel.probe
        ? "The server took the connection, and the login if there is one."
        : "The settings are complete. The service can't be tried without sending.";
      return { name, type: channel.type, ok: true, message };
    } catch (error) {
      return { name, type: channel?.type, ok: false, message: hideSecrets(channel, messageOf(error)) };
    }
  };
  return Promise.all(directory.names().map(check));
}
