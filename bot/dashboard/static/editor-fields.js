// Reading the editor's fields, and the lists among them. An empty field reads as null, which means its default.

import { make } from "./elements.js";

const split = (text, between) => text.split(between).map((one) => one.trim()).filter(Boolean);
const KINDS = {
  text: (field) => field.value.trim(),
  words: (field) => split(field.value, /[,、]/),
  lines: (field) => split(field.value, "\n"),
  number: (field) => (field.value === "" ? null : Number(field.value)),
  check: (field) => field.checked,
  json: (field) => JSON.parse(field.value || "null"),
};

export const orNull = (value) => (value?.length === 0 ? null : value);

export function read(field) {
  const value = KINDS[field.dataset.kind](field);
  if (field.closest("[data-set]")) return value; // to tick nothing is not to ask for the default
  return orNull(Array.isArray(value) ? value.filter((item) => labelOf(item)) : value); // an item left blank is none
}

const labelOf = (item) => (typeof item === "string" ? item : item.name || item.member || item.keys?.join(", ") || item.content || item.description || item.reply);

function write(store, value) {
  store.value = JSON.stringify(value);
  store.dispatchEvent(new Event("input", { bubbles: true }));
}

export function showList(list) {
  const [store, rows, add] = [":scope > textarea", ":scope > div", "[data-add]"].map((one) => list.querySelector(one));
  const items = JSON.parse(store.value).map((value) => ({ value }));
  const keep = () => write(store, items.map((item) => item.value));

  function addRow(item) {
    const row = make("details", { className: "item" });
    const summary = row.appendChild(make("summary"));
    const label = () => (summary.textContent = labelOf(item.value)?.slice(0, 120) || `New ${list.dataset.noun}`);
    label();
    // A lorebook can have thousands of entries, so the fields are made when one is opened.
    row.addEventListener("toggle", () => {
      const body = row.appendChild(make("div", { className: "stack" }));
      body.append(list.querySelector("template").content.cloneNode(true));
      for (const part of body.querySelectorAll("[data-key]")) bind(part, item, () => (label(), keep()));
      body.querySelector("[data-remove]").addEventListener("click", () => {
        items.splice(items.indexOf(item), 1);
        row.remove();
        keep();
        add.focus();
      });
      if (document.activeElement === add) body.querySelector("[data-key]").focus();
    }, { once: true });
    return rows.appendChild(row);
  }

  items.forEach(addRow);
  add.addEventListener("click", () => {
    items.push({ value: JSON.parse(list.dataset.blank) });
    addRow(items.at(-1)).open = true;
  });
}

function bind(part, item, changed) {
  const { key, as: kind } = part.dataset;
  const value = key ? item.value[key] : item.value;
  if (kind === "check") part.checked = Boolean(value);
  else part.value = kind === "lines" ? (value ?? []).join("\n") : (value ?? "");
  part.addEventListener("input", () => {
    const typed = KINDS[kind](part);
    item.value = key ? { ...item.value, [key]: typed ?? undefined } : typed;
    changed();
  });
}

export function showSet(set) {
  const store = set.querySelector("textarea");
  const boxes = [...set.querySelectorAll("input")];
  for (const box of boxes) {
    box.checked = JSON.parse(store.value).includes(box.value);
    box.addEventListener("input", () => write(store, boxes.filter((one) => one.checked).map((one) => one.value)));
  }
}
