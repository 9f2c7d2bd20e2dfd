import { readFile, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { SkillError } from "skillwright";
import type { Analysis } from "./analysis.js";
import type { Figures } from "./figures.js";
import type { ReportInput } from "./input.js";
import { type View, viewOf } from "./view.js";

const MAX_TEMPLATE_BYTES = 2 ** 20;

const BUNDLED = {
  html: new URL("templates/report.html.liquid", import.meta.url),
  markdown: new URL("templates/report.md.liquid", import.meta.url),
};

export interface Report {
  view: View;
  html: string;
  markdown: string;
  /** The HTML without its drawing, which mail programs don't show. Empty when nothing is to be sent. */
  mail: string;
}

/** Also breaks up "@name" and "https://", which sites that show Markdown turn into pings and links. */
const escapeMarkdown = (value: unknown): string =>
  String(value ?? "")
    .replace(/[\\`*_[\]|~$]/g, "\\$&")
    .replace(/[&<>]/g, (sign) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[sign] as string)
    .replace(/^(#+|[-+])(?= )|^\d+(?=[.)] )/, (start) => (/\d/.test(start) ? `${start}\\` : `\\${start}`))
    .replace(/@(?=\w)|:(?=\/\/)/g, "$&\u2060")
    .replace(/\s*[\r\n]\s*/g, " ");

const markdownUrl = (url: string): string =>
  url.replace(/[\s()<>[\]|\\"`]/g, (sign) =>
    sign > "~" ? encodeURIComponent(sign) : `%${sign.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );

export async function render(
  figures: Figures,
  analysis: Analysis,
  input: ReportInput,
  resolvePath: (path: string) => string,
): Promise<Report> {
  // `import` would first scan all of its CommonJS for names.
  const { Liquid }: typeof import("liquidjs") = createRequire(import.meta.url)("liquidjs");
  const view = viewOf(figures, analysis, input);

  const fill = async (format: keyof typeof BUNDLED, mail = false): Promise<string> => {
    const own = input.templates?.[format];
    const file = own ? resolvePath(own) : BUNDLED[format];
    const liquid = new Liquid({
      outputEscape: format === "html" ? "escape" : escapeMarkdown,
      strictVariables: true,
      strictFilters: true,
      // An empty set, so that `include` reaches no file.
      templates: {},
      renderLimit: 10_000,
      memoryLimit: 1e8,
    });
    liquid.registerFilter("markdown_url", { raw: true, handler: markdownUrl });
    try {
      const stats = await stat(file);
      if (!stats.isFile() || stats.size > MAX_TEMPLATE_BYTES) throw new Error("it must be a file of at most 1 MB");
      const text: string = liquid.parseAndRenderSync(new TextDecoder().decode(await readFile(file)), { ...view, mail });
      if (text.trim() === "") throw new Error("it gives no text");
      return text;
    } catch (cause) {
      throw new SkillError("invalid_template", `The template ${own ?? file} failed: ${(cause as Error).message}`, {
        cause,
      });
    }
  };
  const mail = input.channels.length > 0 ? await fill("html", true) : "";
  return { view, html: await fill("html"), markdown: await fill("markdown"), mail };
}
