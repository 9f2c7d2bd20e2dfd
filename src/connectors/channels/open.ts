import { messageOf } from "../../core/errors.js";
import { Directory, type Place } from "../directory.js";
import type { Channel, CustomChannel } from "./channel.js";
import { chatChannel } from "./chat.js";
import { channelSchema } from "./settings.js";
import { webhookChannel } from "./webhook.js";

export class ChannelDirectory extends Directory {
  constructor(place: Place) {
    super("channel", place);
  }

  async open(name: string): Promise<Channel> {
    const custom = this.own<CustomChannel>(name, "send");
    if (custom) return fromCode(custom);
    const settings = this.settings(name, channelSchema);
    if (settings.type === "email") return (await import("./email.js")).emailChannel(settings);
    return settings.type === "webhook" ? webhookChannel(settings) : chatChannel(settings);
  }
}

function fromCode(custom: CustomChannel): Channel {
  return {
    type: "custom",
    secrets: [],
    deduplicates: custom.deduplicates,
    async send({ message, id, signal }) {
      try {
        await custom.send(message, { id, signal });
        return { status: "sent" };
      } catch (error) {
        return { status: signal.aborted ? "unknown" : "failed", problem: messageOf(error) };
      }
    },
  };
}
