// What is typed into a form with an id stays in this browser until it is sent, or its writer signs out.

const PREFIX = "hearthside draft ";
const keyOf = (form) => `${PREFIX}${document.body.dataset.account} ${location.pathname} ${form.getAttribute("id")}`;
const isKept = (field) => field.name && field.form?.hasAttribute("id") && !["file", "hidden"].includes(field.type);

function keep({ target: field }) {
  if (!isKept(field)) return;
  const draft = JSON.parse(localStorage.getItem(keyOf(field.form))) ?? {};
  draft[field.name] = field.type === "checkbox" ? field.checked : field.value;
  localStorage.setItem(keyOf(field.form), JSON.stringify(draft));
}

function restore() {
  for (const form of document.querySelectorAll("form[id]")) {
    const draft = JSON.parse(localStorage.getItem(keyOf(form))) ?? {};
    for (const field of [...form.elements].filter((one) => isKept(one) && one.name in draft)) {
      if (field.type === "checkbox") field.checked = draft[field.name];
      else if (field.type === "radio") field.checked = field.value === draft[field.name];
      else if (field.value !== draft[field.name]) field.value = draft[field.name];
    }
  }
}

export function forgetDraft(form) {
  localStorage.removeItem(keyOf(form));
}

export function forgetDrafts() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}

restore();
addEventListener("refreshed", restore);
addEventListener("input", keep);
