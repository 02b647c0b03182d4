// A file that is dropped anywhere on the page goes to the form in `data-drop`.
// A form's `data-then` is the page to go on to.

import { forgetDraft } from "./drafts.js";

const zone = document.querySelector("[data-drop]");

addEventListener("done", (event) => {
  const { then } = event.target.dataset;
  if (!then) return;
  event.preventDefault();
  forgetDraft(event.target);
  location.assign(then);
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
