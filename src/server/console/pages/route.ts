import { html } from "hono/html";
import { percent } from "../../../experience/percent.js";
import type { Route } from "../../../routing/types.js";
import type { Gateway } from "../../callers.js";
import type { Page } from "../layout.js";
import { card, facts, type Html, heading, skillLink, table } from "../parts.js";

export async function routePage({ runtime }: Gateway, request = ""): Promise<Page> {
  const route = request.trim() === "" ? undefined : await runtime.routeSkill(request);
  return {
    title: "Try a request",
    section: "Try a request",
    body: html`${heading("Try a request", "See which skill would take a request, and why. Nothing is run.")}
      <form class="card filters" method="post" action="route">
        <div class="field wide"><label for="request">Request</label>
          <input id="request" name="request" value="${request}" placeholder="Write last week's report" required></div>
        <button class="primary">Find the skill</button></form>
      ${route && outcome(route)}`,
  };
}

function outcome({ skill, suggestion, confidence, reason, candidates, model }: Route): Html {
  const best = skill ?? suggestion;
  const top = candidates[0]?.score;
  const rows = candidates.map(({ name, score }) => [
    skillLink(name),
    html`<meter value="${score}" max="${top}" aria-hidden="true"></meter> ${score.toFixed(2)}`,
  ]);
  const verdict = facts([
    ["Skill", best && skillLink(best)],
    ["Reason", reason],
    ["Confidence", best && percent(confidence)],
    ["Model", model],
  ]);
  return html`${card(skill ? "Chosen" : suggestion ? "Best match by words" : "No skill was chosen", verdict)}
    ${rows.length > 0 && card("Candidates", table(["Skill", "Match"], rows))}`;
}
