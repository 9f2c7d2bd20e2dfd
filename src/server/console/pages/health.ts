import { html } from "hono/html";
import { formatDuration } from "../../../cli/output.js";
import { percent } from "../../../experience/percent.js";
import type { HealthDay, VersionHealth } from "../../../governance/types.js";
import type { Gateway } from "../../callers.js";
import type { Page } from "../layout.js";
import { count, counted, type Html, heading, inWords, notice } from "../parts.js";

const BAR = { pitch: 20, width: 15, height: 64 };

/** A page of its own, which the skill's page includes once it has loaded: adding up many runs takes a moment. */
export async function healthPage({ runtime }: Gateway, skill: string): Promise<Page> {
  const [health] = (await runtime.health({ skill })).skills;
  const versions = health?.versions.filter(({ runs }) => runs > 0) ?? [];
  return {
    title: `Health of ${inWords(skill)}`,
    section: "Skills",
    body: html`${heading(`Health of ${inWords(skill)}`)}<div id="included">
      ${versions.length === 0 && html`<p class="muted">No runs in the last two weeks.</p>`}
      ${versions.map(versionHealth)}${versions.length > 0 && health?.flags.map(({ message }) => notice("wait", message))}</div>`,
  };
}

function versionHealth(health: VersionHealth): Html {
  const { version, runs, successRate, p50Ms, p95Ms, fallbackShare, corrections, tokens, series } = health;
  const figure = (label: string, value: number | undefined, format: (value: number) => string): Html | false =>
    value !== undefined && html`<div><dt>${label}</dt><dd>${format(value)}</dd></div>`;
  return html`<h3>Version ${version}, last ${series.length} days</h3>
    <dl class="figures">${figure("Runs", runs, count)}${figure("Succeeded", successRate, percent)}
      ${figure("Usual time", p50Ms, formatDuration)}${figure("Slow time (p95)", p95Ms, formatDuration)}
      ${figure("Fallbacks", fallbackShare, percent)}${figure("Corrections", corrections || undefined, count)}</dl>
    <div class="charts">${chart("Runs a day, with failures in red", series, "runs")}
      ${tokens > 0 && chart("Model tokens a day", series, "tokens")}</div>`;
}

function chart(title: string, series: readonly HealthDay[], measure: "runs" | "tokens"): Html {
  const most = Math.max(1, ...series.map((day) => day[measure]));
  const bars = series.map((day, index) => {
    const bar = (tone: string, amount: number): Html => {
      const height = Math.max((amount / most) * BAR.height, 1);
      return html`<rect class="${tone}" x="${index * BAR.pitch}" y="${BAR.height - height}" width="${BAR.width}" height="${height}"/>`;
    };
    const words =
      measure === "runs" ? `${counted(day.runs, "run")}, ${count(day.failed)} failed` : counted(day.tokens, "token");
    return html`<g><title>${day.day}: ${words}</title>${bar(day[measure] > 0 ? "some" : "none", day[measure])}
      ${measure === "runs" && day.failed > 0 && bar("failed", day.failed)}</g>`;
  });
  return html`<figure><figcaption>${title}. Most: ${count(most)}</figcaption>
    <svg viewBox="0 0 ${series.length * BAR.pitch} ${BAR.height}" preserveAspectRatio="none" role="img" aria-label="${title}">${bars}</svg>
    <div class="axis"><span>${series[0]?.day}</span><span>${series.at(-1)?.day}</span></div></figure>`;
}
