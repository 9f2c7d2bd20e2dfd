import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { type Tool, tool } from "../core/agent.js";
import { messageOf } from "../core/errors.js";
import { type ConfinedFolder, confinedFolder } from "./folder.js";
import type { CommandResult, Sandbox } from "./sandbox.js";

const PAGE_CHARACTERS = 12_000;
const MOST_LINES_LISTED = 200;

const path = z.string().describe("Relative to the workspace");
const turns = new Map<string, Promise<unknown>>();

/** Tools for an agent to list, search and read, and unless `readOnly` to write, edit and delete, one folder's files. */
export function fileTools(folder: string, { readOnly = false } = {}): Tool[] {
  const files = confinedFolder(folder);
  return [...readingTools(files), ...(readOnly ? [] : writingTools(files))].map((each) => inTurn(files.path, each));
}

/** A tool for an agent to run commands in a sandbox. */
export function shellTool(sandbox: Sandbox): Tool {
  const shell = tool({
    name: "shell",
    description: `Runs a command in the workspace. ${sandbox.description}`,
    input: z.object({ command: z.string() }),
    run: async ({ command }, { signal }) => describeResult(await sandbox.run(command, { signal })),
  });
  return inTurn(sandbox.workspace, shell);
}

export function describeResult({ exitCode, stdout, stderr }: CommandResult): string {
  return [`Exit code ${exitCode}`, stdout, stderr && `stderr:\n${stderr}`].filter(Boolean).join("\n");
}

/** One call at a time in a folder, so that a command can't put a link where a file tool has just checked. */
function inTurn(folder: string, inner: Tool): Tool {
  return {
    ...inner,
    async run(input, context) {
      const work = (): unknown => {
        context.signal.throwIfAborted();
        return inner.run(input, context);
      };
      const turn = (turns.get(folder) ?? Promise.resolve()).then(work, work);
      turns.set(folder, turn);
      try {
        return await turn;
      } finally {
        if (turns.get(folder) === turn) turns.delete(folder);
      }
    },
  };
}

function readingTools(files: ConfinedFolder): Tool[] {
  return [
    tool({
      name: "list_files",
      description: "Lists the files in a folder and below it.",
      input: z.object({ path: path.default(".") }),
      run: (input) => firstLines(files.list(input.path)),
    }),
    tool({
      name: "search_files",
      description: "Finds the lines that hold a text, in any letter case.",
      input: z.object({ text: z.string().min(1), path: path.default(".") }),
      run: (input) => firstLines(files.list(input.path).flatMap((file) => linesWith(input.text, files, file))),
    }),
    tool({
      name: "read_file",
      description: `Reads a text file, ${PAGE_CHARACTERS} characters at a time.`,
      input: z.object({ path, offset: z.int().min(0).default(0) }),
      run(input) {
        const text = readText(files, input.path);
        const end = input.offset + PAGE_CHARACTERS;
        const more = end < text.length ? `\n[${text.length - end} more characters: read on with offset ${end}]` : "";
        return text.slice(input.offset, end) + more;
      },
    }),
  ];
}

function writingTools(files: ConfinedFolder): Tool[] {
  return [
    tool({
      name: "write_file",
      description: "Writes a whole file, and makes its folders.",
      input: z.object({ path, content: z.string() }),
      run(input) {
        files.write(input.path, input.content);
        return `Wrote ${input.path}.`;
      },
    }),
    tool({
      name: "edit_file",
      description: "Replaces a text that occurs exactly once in a file.",
      input: z.object({ path, old: z.string().min(1), new: z.string() }),
      run(input) {
        const parts = readText(files, input.path).split(input.old);
        if (parts.length !== 2)
          throw new Error(`The text occurs ${parts.length - 1} times in ${input.path}, not once.`);
        files.write(input.path, parts.join(input.new));
        return `Edited ${input.path}.`;
      },
    }),
    tool({
      name: "delete_file",
      description: "Deletes a file.",
      input: z.object({ path }),
      run(input) {
        files.remove(input.path);
        return `Deleted ${input.path}.`;
      },
    }),
  ];
}

/** Refuses other encodings, which an edit would corrupt. */
function readText(files: ConfinedFolder, file: string): string {
  const bytes = files.read(file);
  if (!isUtf8(bytes)) throw new Error(`${file} is not UTF-8 text.`);
  return bytes.toString();
}

function linesWith(text: string, files: ConfinedFolder, file: string): string[] {
  const wanted = text.toLowerCase();
  try {
    const bytes = files.read(file);
    const isBinary = bytes.subarray(0, 8000).includes(0);
    return (isBinary ? [] : bytes.toString().split("\n")).flatMap((line, index) =>
      line.toLowerCase().includes(wanted) ? `${file}:${index + 1}: ${line.slice(0, 200)}` : [],
    );
  } catch (error) {
    // One huge file shouldn't end the search, nor seem to lack the text.
    return [`Not searched: ${messageOf(error)}`];
  }
}

function firstLines(lines: string[]): string {
  const rest = lines.length - MOST_LINES_LISTED;
  const more = rest > 0 ? `\n[and ${rest} more: name a narrower path]` : "";
  return lines.slice(0, MOST_LINES_LISTED).join("\n") + more || "None.";
}
