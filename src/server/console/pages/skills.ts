import { html } from "hono/html";
import { shorten } from "../../../cli/output.js";
import type { Gateway } from "../../callers.js";
import type { Page } from "../layout.js";
import { badge, counted, empty, heading, inWords, notice, pathTo } from "../parts.js";

const MOST_SHOWN = 120;

export async function skillsPage({ runtime }: Gateway, search = ""): Promise<Page> {
  const words = search.toLowerCase().split(/\s+/);
  const all = await runtime.listSkills();
  const found = all.filter(({ name, description, category, triggers }) => {
    const text = [name, description, category, ...triggers].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  // The project's own skills come first, and of the rest, those with a procedure.
  const rank = ({ bundled, kind }: (typeof all)[number]): number => (bundled ? (kind === "class" ? 1 : 2) : 0);
  const tiles = found
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, MOST_SHOWN)
    .map(
      ({ name, description, category, kind }) => html`<li class="card tile">
        <h2>${kind === "draft" ? inWords(name) : html`<a href="${pathTo("skills", name)}">${inWords(name)}</a>`}</h2>
        <p>${shorten(description, 220)}</p><p class="muted">${category && inWords(category)} ${kind === "draft" && badge(kind)}</p></li>`,
    );
  const finder = html`<form class="filters" action="skills" role="search">
    <input type="search" name="q" value="${search}" aria-label="Find a skill" placeholder="Find a skill"><button>Find</button></form>`;
  return {
    title: "Skills",
    section: "Skills",
    body: html`${heading("Skills", `${counted(all.length, "skill")}. Choose one to run it.`, finder)}
      ${found.length > 0 ? html`<ul class="tiles">${tiles}</ul>` : empty("No skill found", html`<a href="skills">Show all skills</a>.`)}
      ${found.length > MOST_SHOWN && notice("wait", `These are the first ${MOST_SHOWN} of ${found.length}. Search to find the others.`)}`,
  };
}
