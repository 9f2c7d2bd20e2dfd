import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { SkillError } from "../../core/errors.js";
import type { Logger } from "../../core/logger.js";
import { type AnyRuntime, createGateway, type Gateway } from "../callers.js";
import { toFailure } from "../failures.js";
import { packageVersion } from "../version.js";
import { toToolResult } from "./calls.js";
import { elicit, takeElicited } from "./elicit.js";
import { type OfferedTool, runTools, searchTools, skillTool } from "./tools.js";

const MOST_FORMS = 100;
const TOOL_NAME = /^[\w-]{1,64}$/;

export interface McpOptions {
  profile?: string;
  folders?: readonly string[];
  maxTools?: number;
  logger: Logger;
}

export async function mcpServerFactory(runtime: AnyRuntime, options: McpOptions): Promise<() => McpServer> {
  const gateway = createGateway(runtime, options.folders);
  const tools = await offeredTools(gateway, options);

  return () => {
    const mcp = new McpServer(
      { name: "skillwright", version: packageVersion() },
      { inputRequired: { maxRounds: MOST_FORMS } },
    );
    // The runtime checks a skill's input itself, so the tools don't go through registerTool's second validator.
    const { server } = mcp;
    server.registerCapabilities({ tools: {} });
    const showsForms = ({ mcpReq }: ServerContext): boolean => {
      const declared = (mcpReq.envelope as Record<string, ClientCapabilities>)?.[CLIENT_CAPABILITIES_META_KEY];
      const modes = (declared ?? server.getClientCapabilities())?.elicitation;
      return modes !== undefined && (modes.form !== undefined || modes.url === undefined);
    };
    server.setRequestHandler("tools/list", () => ({ tools: tools.map((tool) => tool.definition) }));
    server.setRequestHandler("tools/call", async ({ params }, ctx) => {
      try {
        const tool = tools.find(({ definition }) => definition.name === params.name);
        if (!tool) throw new SkillError("unknown_tool", `There is no tool named "${params.name}".`);
        const state = ctx.mcpReq.requestState<string>();
        const outcome = await (state ? takeElicited(gateway, ctx, state) : tool.call(params.arguments ?? {}, ctx));
        if ("content" in outcome) return outcome;
        const { report } = outcome;
        const mayAsk = showsForms(ctx) && !("answered" in outcome && !outcome.answered);
        return (mayAsk && report.question && elicit(report.runId, report.question)) || toToolResult(report);
      } catch (error) {
        const { code, message } = toFailure(error, options.logger);
        return { isError: true, content: [{ type: "text", text: `${code}: ${message}` }] };
      }
    });
    return mcp;
  };
}

async function offeredTools(gateway: Gateway, { profile, maxTools = 30 }: McpOptions): Promise<OfferedTool[]> {
  const entries = (await gateway.runtime.listSkills(profile)).filter(({ kind, manual }) => kind !== "draft" && !manual);
  const [forRuns, forSearch] = [runTools(gateway), searchTools(gateway, entries)];
  const taken = new Set([...forRuns, ...forSearch].map((tool) => tool.definition.name));
  const direct: OfferedTool[] = [];
  for (const entry of entries.length <= maxTools ? entries : []) {
    if (!TOOL_NAME.test(entry.name) || taken.has(entry.name)) continue;
    const skill = await gateway.runtime.describeSkill(entry.name).catch(() => undefined);
    if (skill) direct.push(skillTool(gateway, entry, skill));
  }
  // Search reaches a skill that can't be a tool of its own, or says why it doesn't load.
  return [...direct, ...(direct.length < entries.length ? forSearch : []), ...forRuns];
}
