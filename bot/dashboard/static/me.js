// An erasure reaches this browser too, and an export comes whole.

import { forgetDrafts } from "./drafts.js";
import { notify, press } from "./forms.js";
import { forgetSearch } from "./memories.js";
import { download } from "./requests.js";

async function downloadAll(result) {
  while (result.outcome === "done") {
    result.files.forEach(download);
    if (!result.buttons.length) break;
    const next = await press(result.buttons[0].command);
    result = next.outcome === "done" ? next : { ...next, buttons: result.buttons }; // so that it can be taken up again
  }
  notify(result);
}

addEventListener("done", (event) => {
  const { code } = event.detail;
  if (code === "privacy.exported_part") {
    event.preventDefault();
    downloadAll(event.detail);
  } else if (code === "privacy.erased" || code === "privacy.opted_out") {
    forgetDrafts();
    forgetSearch();
    for (const form of document.forms) form.reset();
  }
  if (code === "privacy.opted_out" || code === "privacy.opted_in") {
    event.preventDefault();
    location.reload(); // it is another page now
  }
});
