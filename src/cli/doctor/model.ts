import { quote } from "../../connectors/replies.js";
import { messageOf } from "../../core/errors.js";
import { defaultModel } from "../../model/default.js";
import type { Verdict } from "./finding.js";

const PATIENCE_MS = 10_000;

/** Asks the service which models it has, which tries the credentials and generates nothing. */
export async function checkModel(): Promise<Verdict | Verdict[]> {
  const model = defaultModel();
  const names = [...new Set([model.nameFor("decision"), model.nameFor("agent")])];
  const url = process.env.SKILLWRIGHT_OPENAI_URL?.trim();
  return url ? checkOpenAi(url, names) : checkClaude(names);
}

async function checkClaude(names: string[]): Promise<Verdict | Verdict[]> {
  const { Anthropic } = await import("@anthropic-ai/sdk");
  const { models } = new Anthropic({ maxRetries: 0, timeout: PATIENCE_MS, openTelemetry: false });
  const unlessMissing = (error: { status?: number }): undefined => {
    if (error.status !== 404) throw error;
  };
  try {
    if (!(await models.list({ limit: 1 }).catch(unlessMissing))) return unlisted();
    const check = async (name: string): Promise<Verdict> =>
      (await models.retrieve(name).catch(unlessMissing))
        ? { name, status: "ok", message: "The credentials are accepted, and the model exists." }
        : { name, status: "error", message: "No such model. Check SKILLWRIGHT_MODEL and SKILLWRIGHT_AGENT_MODEL." };
    return await Promise.all(names.map(check));
  } catch (error) {
    if ((error as Error).name !== "CredentialsError") throw error;
    const isNamed = Object.entries(process.env).some(
      ([name, value]) => /^ANTHROPIC_(PROFILE|.*_FILE)$/.test(name) && value,
    );
    if (isNamed) throw error;
    const advice = "Set ANTHROPIC_API_KEY, or SKILLWRIGHT_OPENAI_URL for a local model.";
    return { status: "warning", message: `No credentials, so a decision uses its fallback or fails. ${advice}` };
  }
}

async function checkOpenAi(url: string, names: string[]): Promise<Verdict | Verdict[]> {
  const failed = (message: string): Verdict => ({ status: "error", message });
  if (!(await import("openai").catch(() => undefined))) return failed("A package is missing: npm install openai");
  let offered: string[];
  try {
    const headers = { authorization: `Bearer ${process.env.SKILLWRIGHT_OPENAI_API_KEY?.trim() || "none"}` };
    const response = await fetch(`${url.replace(/\/+$/, "")}/models`, {
      headers,
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.status === 404) return unlisted();
    if (!response.ok)
      return failed(`The server answers HTTP ${response.status}. Check SKILLWRIGHT_OPENAI_API_KEY and the server.`);
    offered = ((await response.json()) as { data: { id: string }[] }).data.map(({ id }) => id);
  } catch (error) {
    return failed(`The server at SKILLWRIGHT_OPENAI_URL gave no list of models: ${messageOf(error)}`);
  }
  // Ollama lists "name" as "name:latest", and llama.cpp answers to any name.
  return names.map((name) =>
    offered.includes(name) || offered.includes(`${name}:latest`)
      ? { name, status: "ok", message: "The server answers, and has the model." }
      : {
          name,
          status: "warning",
          message: `The server doesn't list this model. It has: ${quote(offered.join(", "))}.`,
        },
  );
}

const unlisted = (): Verdict => ({
  status: "warning",
  message: "The server has no list of models, so nothing could be tried. Check its URL.",
});
