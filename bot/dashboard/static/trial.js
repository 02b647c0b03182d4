// The chat with an unsaved persona. It lives in this tab alone, and its last lines go with each message.

import { forgetDraft } from "./drafts.js";
import { make } from "./elements.js";
import { clearError, showError } from "./forms.js";
import { post } from "./requests.js";

const SLOW_SECONDS = 8;
const [form, log, waiting, restart] = ["#trial", "#lines", "#waiting", "#restart"].map((one) => document.querySelector(one));
let earlier = [];

function show(name, className, words) {
  const line = make("div", { className: `line ${className}` });
  line.append(make("small", { textContent: name }), make("div", { className: "prose", ...words }));
  log.append(line);
  log.scrollTop = log.scrollHeight;
  return line;
}

async function ask(values) {
  waiting.textContent = "Waiting for the answer…";
  const slow = () => (waiting.textContent = "Still waiting. A model on this machine can take a minute, above all the first time.");
  const timer = setTimeout(slow, SLOW_SECONDS * 1000);
  form.ariaBusy = restart.disabled = true;
  const result = await post(`${document.body.dataset.api}/trial`, values);
  clearTimeout(timer);
  waiting.textContent = "";
  form.ariaBusy = restart.disabled = null;
  return result;
}

// `blame` shows a refusal that is about the draft, and says whether it was.
export function openTrial(draft, blame) {
  const box = form.elements.message;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    clearError(form);
    const message = box.value.trim() || (earlier.length ? "" : box.placeholder);
    if (!message) return box.focus();
    const mine = show(log.dataset.you, "mine", { textContent: message });
    box.value = "";
    const result = await ask({ ...draft(), earlier: earlier.slice(-log.dataset.most), message });
    if (result.outcome !== "done") {
      mine.remove();
      box.value = `${message} ${box.value}`.trim();
      return blame(result) || showError(form, result);
    }
    if (!box.value) forgetDraft(form);
    show(result.data.persona, "", { innerHTML: result.html }); // the server has escaped it
    // As in a room, a rejected message is left out of later prompts.
    if (!result.data.is_rejected) earlier.push({ is_persona: false, text: message }, { is_persona: true, text: result.data.reply });
    box.placeholder = "";
    restart.hidden = false;
  });
  restart.addEventListener("click", () => {
    earlier = [];
    log.replaceChildren();
    restart.hidden = true;
    box.focus();
  });
}
