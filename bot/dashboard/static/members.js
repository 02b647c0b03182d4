// Whom the playground's visitor is typing as. The names that they add stay in this browser.

import { make } from "./elements.js";

const KEY = "hearthside members";
const REGULARS = ["You", "Guest 1", "Guest 2"];
const MOST_ADDED = 8;
const [group, adder, field] = ["members", "add-member", "new-member"].map((id) => document.getElementById(id));

let { added, chosen } = JSON.parse(localStorage.getItem(KEY)) ?? { added: [], chosen: REGULARS[0] };

export const typist = () => chosen;

function choose(name) {
  chosen = name;
  localStorage.setItem(KEY, JSON.stringify({ added, chosen }));
}

function show() {
  for (const old of group.querySelectorAll("label")) old.remove();
  for (const name of [...REGULARS, ...added]) {
    const label = make("label", { title: name === REGULARS[0] ? "The server's manager" : "An ordinary member" });
    label.append(make("input", { type: "radio", name: "member", checked: name === chosen, onchange: () => choose(name) }), name);
    group.append(label);
    if (name === chosen) label.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

function add() {
  if (field.hidden) return;
  const name = field.value.trim();
  [field.hidden, adder.hidden, field.value] = [true, false, ""];
  if (!name) return;
  const known = [...REGULARS, ...added].find((one) => one.toLowerCase() === name.toLowerCase());
  if (!known) added = [...added, name].slice(-MOST_ADDED);
  choose(known ?? name);
  show();
}

adder.addEventListener("click", () => {
  [field.hidden, adder.hidden] = [false, true];
  field.focus();
});
field.addEventListener("blur", add);
field.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") field.value = "";
  document.querySelector("#composer textarea").focus();
});
show();
