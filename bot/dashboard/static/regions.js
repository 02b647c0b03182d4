// Brings a page up to date without reloading it: each element with `data-fresh` and an id is fetched anew.

let latest = 0;
const shown = new Map();

export async function refresh() {
  const mine = ++latest;
  const response = await fetch(location.href, { headers: { Accept: "text/html" } }).catch(() => null);
  if (!response || response.status === 429 || response.status >= 500) return;
  if (!response.ok) return location.reload();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (mine !== latest) return;
  document.title = fresh.title;
  for (const region of document.querySelectorAll("[data-fresh][id]")) {
    const next = fresh.getElementById(region.id);
    if (next && next.innerHTML !== shown.get(region.id)) replace(region, next);
  }
  dispatchEvent(new Event("refreshed"));
}

function replace(region, next) {
  shown.set(region.id, next.innerHTML);
  const open = [...region.querySelectorAll("details[id][open]")].map((one) => one.id);
  const focused = region.contains(document.activeElement) && document.activeElement;
  region.replaceChildren(...next.childNodes);
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  if (focused) {
    const form = document.getElementById(focused.form?.getAttribute("id"));
    const twin = document.getElementById(focused.id) ?? (focused.name && form?.elements[focused.name]);
    if (!twin?.focus) region.tabIndex = -1;
    (twin?.focus ? twin : region).focus({ preventScroll: true });
  }
}
