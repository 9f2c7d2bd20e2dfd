// Every page works without this script. It adds local times, live updates and confirmations.

const POLL_MS = 600;
const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

async function fetchText(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave ${response.status}`);
  return response.text();
}

const fetchPage = async (url) => new DOMParser().parseFromString(await fetchText(url), "text/html");

function enhance() {
  for (const time of document.querySelectorAll("time")) time.textContent = localTime.format(new Date(time.dateTime));
  for (const slot of document.querySelectorAll("[data-include]")) {
    fetchPage(slot.dataset.include).then((page) => slot.replaceWith(page.getElementById("included")), console.warn);
  }
}

/** Brings the page up to date, and keeps what the reader has opened, typed or focused. */
async function refresh(main) {
  const { live, state } = main.dataset;
  if (document.hidden || (await fetchText(live)) === state) return;
  const fresh = (await fetchPage(live.replace(/\/state$/, ""))).querySelector("main");
  const focused = document.activeElement.id;
  for (const form of fresh.querySelectorAll("form[id]")) form.replaceWith(document.getElementById(form.id) ?? form);
  for (const details of fresh.querySelectorAll("details")) details.open = document.getElementById(details.id)?.open;
  main.replaceWith(fresh);
  document.getElementById(focused)?.focus({ preventScroll: true });
  enhance();
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

enhance();
for (let main = document.querySelector("main"); main.dataset.live; main = document.querySelector("main")) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  // A server that is restarting will be back.
  await refresh(main).catch(console.warn);
}
