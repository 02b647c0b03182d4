// Lists what a search of memories finds. The words are sent in a request's body, and are kept nowhere once sent.

import { forgetDraft } from "./drafts.js";
import { post, valuesOf } from "./requests.js";

const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const part = (selector) => document.querySelector(`#memory-search ${selector}`);
let asked;

function row({ memory, persona, room }) {
  const item = part("template").content.firstElementChild.cloneNode(true);
  const channel = JSON.parse(document.querySelector("#memory-search").dataset.rooms)[room];
  const who = memory.is_fact ? `A fact about ${memory.speaker}` : [memory.speaker, memory.to].filter(Boolean).join(" to ");
  const about = [who, channel && `#${channel}`, days.format(new Date(memory.at)), persona && `kept by ${persona}`];
  item.querySelector(".text").textContent = memory.text;
  item.querySelector("small").textContent = about.filter(Boolean).join(" · ");
  item.querySelector(".unseen").textContent = ` ${memory.text.slice(0, 60)}`;
  item.querySelector("[name=number]").value = memory.number;
  return item;
}

function show({ memories }) {
  const hadFocus = part("#found").contains(document.activeElement);
  part("#found").replaceChildren(...memories.map((one) => row(one.memory ? one : { memory: one })));
  part("#found-count").textContent = memories.length ? `Found ${memories.length}, the closest first.` : "Nothing about that is remembered.";
  if (hadFocus) part("#found").focus();
}

export function forgetSearch() {
  asked = null;
  for (const id of ["#found", "#found-count"]) part(id)?.replaceChildren();
}

addEventListener("done", async (event) => {
  if (event.target === part("#search")) {
    event.preventDefault();
    forgetDraft(event.target);
    show(event.detail.data);
    asked = valuesOf(event.target);
  } else if (asked && event.detail.code === "memory.forgotten") {
    const again = await post(part("#search").dataset.post, asked); // its whole exchange has gone with it
    if (again.outcome === "done") show(again.data);
    else forgetSearch();
  }
});
