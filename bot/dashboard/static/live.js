// Keeps the Live page current. The stream says only that something changed, and the page then fetches what.

import { morph } from "./morph.js";
import { showLocalTimes } from "./site.js";

const SILENCE_SECONDS = 16; // the stream speaks every five
const RETRY_SECONDS = [1, 2, 4, 8];
const [feed, lines, latest, signal] = ["feed", "lines", "latest", "signal"].map((id) => document.getElementById(id));
const address = location.pathname;

// Fetching

let isFetching = false;
let isStale = false;

async function update() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  try {
    while (isStale) {
      isStale = false;
      const held = [...lines.children].map((line) => line.dataset.version).join("-");
      const response = await fetch(`${address}/now?held=${held}`, { signal: AbortSignal.timeout(SILENCE_SECONDS * 1000) });
      if ([401, 403, 404].includes(response.status)) return location.reload(); // which says why
      if (!response.ok) return lose();
      show(new DOMParser().parseFromString(await response.text(), "text/html"));
    }
  } catch {
    lose();
  } finally {
    isFetching = false;
  }
}

function show(fresh) {
  for (const part of fresh.querySelectorAll("[data-live]")) morph(document.getElementById(part.id), part);
  const models = [...fresh.getElementById("lines").children];
  const ids = new Set(models.map((model) => model.id));
  for (const line of [...lines.children]) if (!ids.has(line.id)) line.remove();
  let next = lines.firstElementChild;
  for (const model of models) {
    const line = document.getElementById(model.id) ?? model;
    if (line === model) latest.hidden = isPinned;
    else if (model.hasChildNodes()) morph(line, model); // one that we hold comes empty
    if (line === next) next = next.nextElementSibling;
    else lines.insertBefore(line, next);
  }
  showLocalTimes();
  markWhatWasRead();
}

// The stream

let stream, timer;
let failures = 0;

// Not an EventSource, which hides why it was refused.
async function connect() {
  disconnect();
  if (document.hidden) return; // a tab that nobody sees costs the bot nothing
  const own = (stream = new AbortController());
  after(SILENCE_SECONDS, lose);
  let refusal;
  try {
    const response = await fetch(`${address}/changes`, { signal: own.signal });
    if (response.status === 429) refusal = (await response.json()).text;
    else if (response.ok) await response.body.pipeTo(new WritableStream({ write: hear }));
  } catch {
    // A stream that breaks is lost, as is one that ends.
  }
  if (!own.signal.aborted) lose(refusal);
}

function disconnect() {
  stream?.abort();
  clearTimeout(timer);
}

function hear() {
  failures = 0;
  tell("live", "Live");
  after(SILENCE_SECONDS, lose);
  update();
}

function lose(why = "Connection lost. Trying again…") {
  disconnect();
  tell("lost", why);
  after(RETRY_SECONDS[failures++] ?? RETRY_SECONDS.at(-1), () => (connect(), update()));
}

function after(seconds, then) {
  clearTimeout(timer);
  timer = setTimeout(then, seconds * 1000);
}

function tell(state, words) {
  if (signal.textContent !== words) [signal.dataset.state, signal.textContent] = [state, words];
}

// Reading

let isPinned = !document.getElementById(location.hash.slice(1))?.matches("#lines > li"); // a link may lead to a line
let lastTop = 0;
const isAtBottom = () => feed.scrollHeight - feed.scrollTop - feed.clientHeight < 24;
const isSelecting = () => !getSelection().isCollapsed && feed.contains(getSelection().anchorNode);

function pin(isOn) {
  isPinned = isOn;
  if (isOn) latest.hidden = true;
}

function follow() {
  if (isPinned && isSelecting()) pin(isAtBottom());
  else if (isPinned) feed.scrollTop = feed.scrollHeight;
}

function markWhatWasRead() {
  const read = new Set([...lines.querySelectorAll("[open] [data-read]")].flatMap((one) => JSON.parse(one.dataset.read)));
  for (const line of lines.children) line.classList.toggle("was-read", read.has(line.id.slice("line-".length)));
}

feed.addEventListener("scroll", () => {
  if (isAtBottom() || feed.scrollTop < lastTop) pin(isAtBottom()); // growth alone does not unpin it
  lastTop = feed.scrollTop;
});
feed.addEventListener("click", ({ target }) => {
  if (target.closest("summary")) pin(false); // or what was clicked would move from under the pointer
});
feed.addEventListener("toggle", ({ target }) => {
  if (target.open) target.scrollIntoView({ block: "nearest" });
  pin(isAtBottom());
  markWhatWasRead();
}, true);
latest.addEventListener("click", () => (getSelection().removeAllRanges(), pin(true), follow(), feed.focus()));
feed.closest("section").addEventListener("submit", () => (pin(true), follow())); // whoever writes wants to see the answer

const sizes = new ResizeObserver(follow);
for (const box of [feed, ...feed.children]) sizes.observe(box);
document.addEventListener("visibilitychange", connect);
connect();
