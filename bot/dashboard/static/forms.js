// A form with `data-post` is sent as JSON. A refusal is shown beside its field, and what was typed stays.
// `data-confirm` asks first, and `data-output` names an element for the answer. A page that listens for the
// form's `done` event may prevent the rest: emptying the form, the notice and the refresh.

import { forgetDraft } from "./drafts.js";
import { make } from "./elements.js";
import { refresh } from "./regions.js";
import { download, post, valuesOf } from "./requests.js";

const NOTICE_SECONDS = 8;

export const press = (command) => post(`${document.body.dataset.api}/press`, { command });

async function send(form, button) {
  const { post: url, confirm } = { ...form.dataset, ...button?.dataset };
  if (confirm && !(await ask(make("p", { textContent: confirm }), [{ label: button.firstChild.textContent, command: "yes" }]))) return;
  clearError(form);
  let isTypedInSince = false; // the answer can take a while, and what is typed meanwhile has not been sent
  form.addEventListener("input", () => (isTypedInSince = true), { once: true });
  const values = valuesOf(form);
  if (button?.name) values[button.name] = button.value;
  form.dispatchEvent(new CustomEvent("sending", { detail: { values, button } })); // a page may reshape them
  const result = await answered(await post(url, values));
  if (!result) return;
  if (result.outcome !== "done") return showError(form, result);
  const detail = { ...result, button };
  if (!form.dispatchEvent(new CustomEvent("done", { detail, bubbles: true, cancelable: true }))) return;
  if (!isTypedInSince) forgetDraft(form);
  await finish(result, document.getElementById(form.dataset.output));
  if (!isTypedInSince && !("keep" in form.dataset)) form.reset();
}

async function answered(result) {
  while (result?.outcome === "question") {
    const command = await ask(words(result), result.buttons);
    result = command && (await press(command));
  }
  return result;
}

async function finish(result, output) {
  result.files?.forEach(download);
  if (output) output.replaceChildren(words(result));
  else if (result.html) notify(result);
  await refresh();
}

// A page has its own words, in `<template data-for="code">`, for a result whose wording suits only the chat.
// In them, `data-if` keeps an element only if the result has that value, and `<slot name>` shows one as text.
export function htmlOf({ code, html, data }) {
  const own = document.querySelector(`template[data-for="${code}"]`)?.cloneNode(true);
  if (!own) return html;
  const valuesAt = (key) => [data[key]].flat().filter(Boolean);
  for (const part of own.content.querySelectorAll("[data-if]")) if (!valuesAt(part.dataset.if).length) part.remove();
  for (const slot of own.content.querySelectorAll("slot")) slot.replaceWith(valuesAt(slot.name).join(slot.dataset.between ?? ", "));
  return own.innerHTML;
}

function words(result) {
  return make("div", { className: "prose grow", innerHTML: htmlOf(result) }); // the server has escaped it
}

function ask(question, buttons) {
  const dialog = document.querySelector("#question");
  const choices = buttons.map(({ label, command }) => make("button", { textContent: label, value: command, className: "primary" }));
  dialog.querySelector("div").replaceChildren(question);
  dialog.querySelector("form").replaceChildren(make("button", { textContent: "Cancel", value: "" }), ...choices);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

export function notify(result) {
  const toast = make("div", { className: "toast" });
  const button = (label, then) =>
    make("button", { textContent: label, className: "quiet", onclick: () => (toast.remove(), then?.()) });
  const pressing = (command) => async () => {
    const next = await answered(await press(command));
    if (next) await finish(next);
  };
  toast.append(words(result), ...(result.buttons ?? []).map((one) => button(one.label, pressing(one.command))), button("Close"));
  document.querySelector("#toasts").replaceChildren(toast);
  if (result.outcome === "done" && !result.buttons?.length && toast.textContent.length < 160) {
    setTimeout(() => toast.remove(), NOTICE_SECONDS * 1000);
  }
}

export function showError(form, result) {
  if (!form.isConnected || form.classList.contains("inline")) return notify(result);
  const named = form.elements[result.data.option];
  const field = named?.closest?.(".field") && named;
  const html = field && result.code === "commands.missing" ? "Fill this in." : htmlOf(result);
  const error = make("div", { className: "error prose", role: "alert", innerHTML: html });
  (field ? field.closest(".field") : form).append(error);
  if (field) {
    field.ariaInvalid = "true";
    for (let folded = field.closest("details"); folded; folded = folded.parentElement.closest("details")) folded.open = true;
    field.focus();
  }
  error.scrollIntoView({ block: "nearest" });
}

export function clearError(form) {
  form.querySelector(".error")?.remove();
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
}

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await send(form, event.submitter);
  } finally {
    form.ariaBusy = null;
  }
});
