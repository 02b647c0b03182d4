// Calling the API. Whatever happens, the caller gets an outcome.

import { make } from "./elements.js";

const UNREACHABLE = "The bot cannot be reached. What you typed is kept, so try again in a moment.";
const UNREADABLE = "That file cannot be read. It may be a folder, or have changed since you chose it. Choose it again.";

// A value may be a file.
export async function post(url, given) {
  const values = { ...given };
  for (const [option, file] of Object.entries(given).filter(([, value]) => value instanceof File)) {
    values[option] = await encoded(file).catch(() => null);
    if (!values[option]) return { outcome: "refused", html: UNREADABLE, data: { option } };
  }
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(values),
    });
    return response.status === 204 ? { outcome: "done", data: {} } : await response.json();
  } catch {
    return { outcome: "failed", html: UNREACHABLE, data: {} };
  }
}

export function valuesOf(form) {
  const values = {};
  for (const field of form.elements) {
    if (!field.name || field.disabled || field.tagName === "BUTTON") continue;
    if (field.type === "checkbox") values[field.name] = field.checked;
    else if (field.type === "file") values[field.name] = field.files[0];
    else if (field.type !== "radio" || field.checked) values[field.name] = field.value;
  }
  return values;
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

export function download({ name, data }) {
  const url = URL.createObjectURL(new Blob([Uint8Array.from(atob(data), (one) => one.charCodeAt(0))]));
  make("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
