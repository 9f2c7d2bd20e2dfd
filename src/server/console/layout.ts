import type { Context } from "hono";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Html } from "./parts.js";

const SECTIONS = { Inbox: "./", Runs: "runs", Skills: "skills", Schedules: "schedules", "Try a request": "route" };

export interface Page {
  title: string;
  section?: keyof typeof SECTIONS;
  body: Html;
  /** The page is fetched again whenever the text at `url` is no longer `state`. */
  live?: { url: string; state: string };
}

/** Every link in a page is relative to `base`, so the console can be mounted anywhere. */
export function render(
  c: Context,
  base: string,
  page: Page,
  status: ContentfulStatusCode = 200,
): Promise<Response> | Response {
  const { pathname, search } = new URL(c.req.url);
  const links = Object.entries(SECTIONS).map(
    ([name, href]) => html`<a href="${href}" aria-current="${name === page.section ? "page" : "false"}">${name}</a>`,
  );
  const here = c.req.method === "GET" && status === 200 ? pathname + search : undefined;
  return c.html(
    html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<base href="${base}">
<title>${page.title} · Skillwright</title>
<link rel="icon" href="assets/icon.svg">
<link rel="stylesheet" href="assets/console.css">
<script type="module" src="assets/console.js"></script>
</head>
<body>
${here && html`<a class="skip" href="${here}#main">Skip to the content</a>`}
<header class="top">
  <a class="brand" href="./"><img src="assets/icon.svg" alt="" width="22" height="22">Skillwright</a>
  ${status !== 401 && html`<nav aria-label="Sections">${links}</nav>`}
</header>
<main id="main" data-live="${page.live?.url}" data-state="${page.live?.state}">${page.body}</main>
</body>
</html>`,
    status,
  );
}
