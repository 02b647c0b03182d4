// What is typed into a form with an id stays in this browser until it is sent, or its writer signs out.
// Tabs share the store, so each also holds what was typed in it, and stores that again as it is left.

const PREFIX = "hearthside draft ";
const keyOf = (form) => `${PREFIX}${document.body.dataset.account} ${location.pathname} ${form.getAttribute("id")}`;
const isKept = (field) => field.name && field.form?.hasAttribute("id") && !["file", "hidden"].includes(field.type);
const typedHere = new Map();
const draftAt = (key) => typedHere.get(key) ?? JSON.parse(localStorage.getItem(key)) ?? {};
const store = (draft, key) => localStorage.setItem(key, JSON.stringify(draft));
const forgetting = new BroadcastChannel(PREFIX);

function keep({ target: field }) {
  if (!isKept(field)) return;
  const key = keyOf(field.form);
  const draft = draftAt(key);
  draft[field.name] = field.type === "checkbox" ? field.checked : field.value;
  typedHere.set(key, draft);
  store(draft, key);
}

function restore() {
  for (const form of document.querySelectorAll("form[id]")) {
    const draft = draftAt(keyOf(form));
    for (const field of [...form.elements].filter((one) => isKept(one) && one.name in draft)) {
      if (field.type === "checkbox") field.checked = draft[field.name];
      else if (field.type === "radio") field.checked = field.value === draft[field.name];
      else if (field.value !== draft[field.name]) field.value = draft[field.name];
    }
  }
}

export function forgetDraft(form) {
  typedHere.delete(keyOf(form));
  localStorage.removeItem(keyOf(form));
}

export function forgetDrafts() {
  typedHere.clear();
  forgetting.postMessage("all");
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}

restore();
addEventListener("refreshed", restore);
addEventListener("input", keep);
addEventListener("pagehide", () => typedHere.forEach(store));
forgetting.onmessage = () => typedHere.clear();
