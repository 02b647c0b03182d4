// What every page does.

import { forgetDrafts } from "./drafts.js";
import "./forms.js";
import { post } from "./requests.js";

const root = document.body.dataset.root;
const rooms = document.querySelector(".rooms");
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const today = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    const text = (moment.toDateString() === new Date().toDateString() ? today : moments).format(moment);
    if (time.textContent !== text) time.textContent = text;
  }
}

showLocalTimes();
addEventListener("refreshed", showLocalTimes);
document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
addEventListener("click", (event) => rooms.contains(event.target) || (rooms.open = false));
addEventListener("keydown", (event) => event.key === "Escape" && (rooms.open = false));
document.querySelector("#leave").addEventListener("click", async () => {
  await post(`${root}/leave`, {});
  forgetDrafts();
  location.assign(`${root}/`);
});
