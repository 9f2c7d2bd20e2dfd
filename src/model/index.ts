export type { Model, ModelAnswer, ModelFailure, ModelMessage, ModelRequest, ToolCall, Usage } from "../core/model.js";
export { type AnthropicOptions, anthropic } from "./anthropic.js";
export { defaultModel } from "./default.js";
export { evidenceText, type Judgement, judge, type Verdict } from "./judge.js";
export { type OpenAiCompatibleOptions, openaiCompatible } from "./openai.js";
