// The Tuning form: it sends only what was changed, so that it never undoes what somebody else saved meanwhile.

import { showComparison } from "./comparison.js";
import { forgetDraft } from "./drafts.js";

const form = document.querySelector("#tuning");
const comparison = document.querySelector("#comparison");
const unsaved = document.querySelector("#unsaved");
const settings = () => [...form.querySelectorAll("[data-setting]")];
const savedIn = (field) => ([...field.options].find((one) => one.defaultSelected) ?? field.options[0]).value;
const isChanged = (field) => field.value !== savedIn(field);

function update() {
  for (const field of settings()) {
    if (field.selectedIndex < 0) field.value = savedIn(field); // a draft's choice is no longer offered
    field.nextElementSibling.textContent = field.selectedOptions[0].dataset.about;
    field.classList.toggle("changed", isChanged(field));
    if (isChanged(field)) field.closest("details")?.setAttribute("open", "");
  }
  const count = settings().filter(isChanged).length;
  unsaved.hidden = !count;
  unsaved.firstElementChild.textContent = `${count} unsaved ${count === 1 ? "change" : "changes"}`;
  document.querySelector("#upload").hidden = form.elements.log.disabled = form.elements.source.value !== "log";
}

let edits = 0;
let sentAt = 0;

function outdate() {
  edits++;
  comparison.hidden = true;
  update();
}

form.addEventListener("sending", ({ detail: { values, button } }) => {
  sentAt = edits;
  for (const field of settings()) {
    delete values[field.name];
    if (!isChanged(field)) continue;
    const [, where, setting, persona] = field.name.match(/^(\w+)\.(\w+)\.?(.*)$/);
    const place = (values[where] ??= {});
    place[setting] = persona ? { ...place[setting], [persona]: field.value } : field.value;
  }
  if (button?.id === "save") values.source = values.log = undefined;
});

// A profile that is chosen for one persona replaces its own values too.
function overrule({ holdouts, profile }) {
  for (const field of holdouts.map((id) => form.elements[`channel.personas.${id}`]).filter(Boolean)) {
    field.value = profile;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  form.requestSubmit();
}

form.addEventListener("done", (event) => {
  if (event.detail.button?.id === "save") return outdate();
  event.preventDefault();
  if (sentAt !== edits) return setTimeout(() => form.requestSubmit()); // changed meanwhile
  showComparison(event.detail);
  document.querySelector("#overrule").onclick = () => overrule(event.detail.data);
  comparison.hidden = false;
  comparison.focus({ preventScroll: true });
  comparison.scrollIntoView({ block: "start" });
});

document.querySelector("#discard").addEventListener("click", () => {
  for (const field of settings()) field.value = savedIn(field);
  forgetDraft(form);
  outdate();
  settings()[0].focus();
});

form.addEventListener("input", outdate);
addEventListener("refreshed", update);
update();
