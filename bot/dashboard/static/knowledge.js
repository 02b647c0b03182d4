// Adds files one at a time, and says how each fared.

import { make } from "./elements.js";
import { htmlOf } from "./forms.js";
import { refresh } from "./regions.js";
import { post, valuesOf } from "./requests.js";

const form = document.querySelector("#upload");
const chooser = form?.querySelector("[type=file]");

async function add(file, options) {
  const { megabytes } = chooser.dataset;
  if (file.size > megabytes * 1e6) return { html: `It is over ${megabytes} MB. Split it, and add the parts.` };
  return post(form.dataset.url, { ...options, file });
}

async function addAll(files) {
  const options = valuesOf(form);
  const rows = files.map((file) => {
    const [row, tag] = [make("li"), make("span", { className: "tag", textContent: "Waiting" })];
    row.append(make("strong", { className: "grow text", textContent: file.name }), tag);
    return { file, row, tag };
  });
  document.querySelector("#uploads").replaceChildren(...rows.map(({ row }) => row));
  chooser.value = "";
  for (const { file, row, tag } of rows) {
    tag.textContent = "Reading…";
    const result = await add(file, options);
    const isAdded = result.outcome === "done";
    Object.assign(tag, { textContent: isAdded ? "Added" : "Not added", className: `tag ${isAdded ? "good" : "bad"}` });
    const hasNews = !isAdded || ["replaced", "namesakes", "left_out"].some((key) => result.data[key].length);
    if (hasNews) row.append(make("div", { className: "prose soft", innerHTML: htmlOf(result) })); // the server has escaped it
  }
  await refresh();
}

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  await addAll([...chooser.files]).finally(() => (form.ariaBusy = null));
});
addEventListener("beforeunload", (event) => form?.ariaBusy && event.preventDefault());

// Anywhere on the page, or a near miss would open the file in its place.
for (const type of form ? ["dragover", "dragleave", "drop"] : []) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("is-dragging", type === "dragover");
    if (type !== "drop") return;
    const all = new DataTransfer();
    for (const file of [...chooser.files, ...event.dataTransfer.files]) all.items.add(file);
    chooser.files = all.files;
    form.querySelector("button").focus();
  });
}
