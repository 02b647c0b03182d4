// The budget's command answers with all of the server's settings, of which only the budget belongs here.

import { forgetDraft } from "./drafts.js";
import { finish } from "./forms.js";

addEventListener("done", (event) => {
  event.preventDefault();
  forgetDraft(document.getElementById("budget"));
  finish({ ...event.detail, html: `The budget is ${Number(event.detail.data.daily_tokens).toLocaleString("en")} tokens a day.` });
});
