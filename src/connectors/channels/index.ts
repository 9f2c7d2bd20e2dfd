export type { CustomChannel } from "./channel.js";
export { type ChannelCheck, checkChannels, requireChannels } from "./check.js";
export { type Delivery, type DeliveryStep, deliver } from "./deliver.js";
export type { Message, MessageItem, MessageSection } from "./message.js";
export type { ChannelSettings } from "./settings.js";
