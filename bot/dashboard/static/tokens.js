// Shows a new token's secret, which only this answer holds, and copies things.

import { forgetDraft } from "./drafts.js";
import { refresh } from "./regions.js";

const made = document.querySelector("#made");

document.querySelector("#token")?.addEventListener("done", (event) => {
  event.preventDefault();
  forgetDraft(event.target);
  event.target.reset();
  made.querySelector("#secret").textContent = event.detail.data.secret;
  made.hidden = false;
  made.focus();
  refresh();
});

addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.firstChild.textContent = "Copied";
    setTimeout(() => (button.firstChild.textContent = "Copy"), 2000);
  } catch {
    getSelection().selectAllChildren(source); // there is no clipboard over plain http
  }
});
