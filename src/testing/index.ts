export { type SettableClock, settableClock } from "./clock.js";
export { type ScriptedModel, type ScriptedReply, scriptedModel } from "./scripted-model.js";
