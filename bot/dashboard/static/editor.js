// The persona editor. Only the fields that were changed are sent, each with the value that the change began from,
// so the server can tell when somebody else got there first. Those values are in `seen`, and a draft keeps them too.

import { forgetDraft } from "./drafts.js";
import { orNull, read, showList, showSet } from "./editor-fields.js";
import { make } from "./elements.js";
import { clearError, showError } from "./forms.js";
import { post } from "./requests.js";
import { openTrial } from "./trial.js";

const form = document.querySelector("#editor");
const { persona, personas } = form.dataset;
const stored = JSON.parse(form.dataset.stored);
const { picture, seen: seenField } = form.elements;
const seen = JSON.parse(seenField.value);
const ELSEWHERE = { domain: "domain.name" };

function changes() {
  const typed = Object.keys(seen).map((path) => [path, read(form.elements[path])]);
  return Object.fromEntries(typed.filter(([path, value]) => JSON.stringify(value) !== JSON.stringify(orNull(seen[path]))));
}

function beginFrom(path, value) {
  seen[path] = value;
  seenField.value = JSON.stringify(seen);
  seenField.dispatchEvent(new Event("input", { bubbles: true }));
}

function showState() {
  const isSaved = !picture.files.length && !Object.keys(changes()).length;
  for (const one of document.querySelectorAll("#unsaved, #discard, #save-again")) one.hidden = isSaved;
}

function refuse(result) {
  const option = ELSEWHERE[result.data.option] ?? result.data.option;
  showError(form, { ...result, data: { option } });
  const error = form.querySelector(".error");
  if (error.parentElement === form) form.querySelector(".card").append(error);
  if (form.elements[option]?.hidden) error.parentElement.focus();
  if (result.code === "editing.changed_by_another") {
    beginFrom(option, result.data.now);
    error.append("Save again to put yours in its place, or discard your changes to see theirs.");
  }
  error.scrollIntoView({ block: "center" });
}

async function save() {
  const fields = changes();
  const values = { fields: JSON.stringify(fields), picture: picture.files[0] };
  const began = Object.fromEntries(Object.keys(fields).map((path) => [path, seen[path]]));
  const url = `${document.body.dataset.api}/commands/persona`;
  const result = await (persona
    ? post(`${url}/edit`, { ...values, persona, seen: JSON.stringify(began) })
    : post(`${url}/create`, { ...values, name: fields.name }));
  if (result.outcome !== "done") return result;
  forgetDraft(form);
  location.assign(`${personas}/${encodeURIComponent(result.data.id)}?saved=yes`);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  clearError(form);
  form.ariaBusy = "true";
  form.inert = true; // or what is typed while the screen is asked would be lost
  const refusal = await save().finally(() => ((form.ariaBusy = null), (form.inert = false)));
  if (refusal) refuse(refusal);
});

form.addEventListener("input", ({ target: field }) => {
  if (field.dataset.kind && !(field.name in seen)) beginFrom(field.name, stored[field.name]);
  showState();
});

picture.addEventListener("change", () => {
  if (!picture.files.length) return;
  const src = URL.createObjectURL(picture.files[0]);
  const image = make("img", { src, alt: "", className: "face large" });
  image.onload = () => document.querySelector("#face").replaceChildren(image); // what is no picture leaves the old face
});

document.querySelector("#discard").addEventListener("click", () => {
  if (!confirm("Discard what you have changed here?")) return;
  forgetDraft(form);
  form.reset();
  location.reload();
});

form.querySelectorAll("[data-items]").forEach(showList);
form.querySelectorAll("[data-set]").forEach(showSet);
showState();
openTrial(
  () => (clearError(form), { persona: persona || null, fields: changes() }),
  (result) => result.data.option in form.elements && (refuse(result), true),
);
