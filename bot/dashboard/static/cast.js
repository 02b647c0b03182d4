// A file that is dropped anywhere on the page goes to the form in `data-drop`.
// A form's `data-says` replaces its answer, and `data-then` is the page to go on to.

import { forgetDraft } from "./drafts.js";
import { make } from "./elements.js";
import { finish } from "./forms.js";

const zone = document.querySelector("[data-drop]");
const paragraph = (textContent) => make("p", { textContent }).outerHTML;

addEventListener("done", (event) => {
  const { target: form, detail: result } = event;
  const { then, says = result.code === "lore.kept" && "That is a lorebook, so it is shared with the cast." } = form.dataset;
  if (!then && !says) return;
  event.preventDefault();
  forgetDraft(form);
  if (then) return location.assign(then);
  if (!("keep" in form.dataset)) form.reset();
  const { notes = [], warnings = [] } = result.data;
  finish({ ...result, html: [says, ...notes, ...warnings].map(paragraph).join("") });
});

if (zone) {
  const file = zone.querySelector("[type=file]");
  const send = () => file.files.length && file.form.requestSubmit(file.form.querySelector("button"));
  const isOurs = (event) => event.dataTransfer.types.includes("Files") && event.target.type !== "file";
  file.addEventListener("change", send);
  addEventListener("dragover", (event) => isOurs(event) && (event.preventDefault(), zone.classList.add("dropping")));
  addEventListener("dragleave", () => zone.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    zone.classList.remove("dropping");
    if (!isOurs(event)) return;
    event.preventDefault();
    file.files = event.dataTransfer.files;
    send();
  });
}
