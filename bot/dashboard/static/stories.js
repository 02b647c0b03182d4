// A long scene is exported in parts, and one press downloads them all. A recap goes with its scene.

import { notify } from "./forms.js";
import { download, post, valuesOf } from "./requests.js";

addEventListener("done", async ({ target: form, detail: { code, data } }) => {
  if (code === "table.erased") document.querySelector("#recap").replaceChildren();
  if (code !== "world.exported") return;
  const values = valuesOf(form);
  for (let part = data.part + 1; part <= data.parts; part++) {
    const result = await post(form.dataset.post, { ...values, part });
    if (result.outcome !== "done") return notify(result);
    result.files.forEach(download);
  }
});
