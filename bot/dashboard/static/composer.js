// The playground's composer. Lines, commands and buttons all go out as the member who is typing.

import { make } from "./elements.js";
import { typist } from "./members.js";
import { download, post } from "./requests.js";

const POLL_SECONDS = 2;
const [form, answer] = ["composer", "answer"].map((id) => document.getElementById(id));
const box = form.elements.text;
const button = (label, onclick, className = "") => make("button", { type: "button", textContent: label, onclick, className });

async function say(text, member) {
  const result = await post(`${document.body.dataset.api}/playground/say`, { text, member });
  if (result.code === "playground.said") answer.replaceChildren();
  else show(result, member);
  return result;
}

// A button whose command wants words, such as a correction, leaves them to be typed.
async function press(command, member) {
  const { code, data } = await say(`/${command.replace(/^\//, "")}`, member);
  if (code !== "commands.missing" || box.value.trim()) return;
  answer.replaceChildren();
  type(`/${command} ${data.option}=""`);
  box.focus();
  box.setSelectionRange(box.value.length - 1, box.value.length - 1);
}

function type(text) {
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true })); // which keeps the draft
}

// The buttons of an answer are those of whoever asked, even if somebody else is typing by then.
function show(result, member) {
  const close = () => (answer.replaceChildren(), box.focus());
  const [note, heading, choices] = [`note ${result.outcome}`, "row apart", "row"].map((className) => make("div", { className }));
  heading.append(make("small", { textContent: member === "You" ? "Only you see this" : `Only ${member} sees this` }), button("Close", close, "quiet"));
  choices.append(
    ...(result.buttons ?? []).map((one) => button(one.label, () => (close(), press(one.command, member)))),
    ...(result.files ?? []).map((file) => button(`Download ${file.name}`, () => download(file))),
  );
  note.append(heading, make("div", { className: "prose scrolls", tabIndex: 0, innerHTML: result.html }), choices); // the server has escaped it
  answer.replaceChildren(note);
}

// Lines go out in order, and each stays in the box until the bot has it.
let sending = Promise.resolve();

async function send(text, member) {
  if (!text.trim()) return;
  form.ariaBusy = "true";
  const { outcome } = await say(text, member);
  form.ariaBusy = null;
  if (["done", "question"].includes(outcome) && box.value.startsWith(text)) type(box.value.slice(text.length));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!form.ariaBusy) sending = send(box.value, typist());
  else sending = sending.then(() => send(box.value, typist()));
  box.focus();
});

form.querySelector("button").disabled = false;

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});

addEventListener("click", ({ target }) => {
  const { press: command, say: text, member } = target.closest("[data-press], [data-say]")?.dataset ?? {};
  if (command) press(command, typist());
  if (text) say(text, member);
});

const shown = new Map();

async function poll() {
  try {
    const response = document.hidden && shown.size ? null : await fetch(form.parentElement.dataset.panels);
    const panels = response?.ok ? new DOMParser().parseFromString(await response.text(), "text/html").body.children : [];
    for (const panel of panels) {
      if (shown.get(panel.id) === panel.innerHTML) continue;
      shown.set(panel.id, panel.innerHTML);
      document.getElementById(panel.id).replaceChildren(...panel.children);
    }
  } catch {
    // The page says so itself when the bot is out of reach.
  }
  setTimeout(poll, POLL_SECONDS * 1000);
}

poll();
