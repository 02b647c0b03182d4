// Draws two replays side by side. People's words only ever go in as text.

import { make } from "./elements.js";

const DOES = { speaks: "would speak", considers: "would consider", silent: "would stay quiet" };
const SIDES = ["Saved settings", "With your changes"];
const UNFOLDED = 6;
const byId = (id) => document.getElementById(id);
const styled = (tag, className, ...children) => make(tag, { className }, ...children);

function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function chart({ name, temperatures, threshold, speaks, considers }) {
  const last = temperatures.length - 1;
  const points = temperatures.map((value, index) => `${index / last},${1 - value}`).join(" ");
  const dot = (kind) => (place) =>
    draw("circle", { class: kind, r: 4, cx: `${100 * place}%`, cy: `${100 * (1 - temperatures[Math.round(place * last)])}%` });
  const label = `${name}'s warmth peaks at ${Math.max(...temperatures).toFixed(2)}, and ${threshold} is enough to join in`;
  return draw(
    "svg",
    { class: "warming", role: "img", "aria-label": label },
    draw(
      "svg",
      { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
      draw("polygon", { points: `0,1 ${points} 1,1` }),
      draw("line", { x1: 0, x2: 1, y1: 1 - threshold, y2: 1 - threshold }),
      draw("polyline", { points }),
    ),
    ...considers.map(dot("considers")),
    ...speaks.map(dot("speaks")),
  );
}

function total(side, title, isGated) {
  const figure = (value, label) => styled("p", "", styled("span", "figure", value.toLocaleString()), styled("small", "", label));
  const figures = [figure(side.speaks, "answered"), isGated ? figure(side.considers, "considered") : "", figure(side.calls, "model calls, roughly")];
  return styled("div", "note", styled("h3", "", `${title} `, styled("span", "soft", `· ${side.mode} mode`)), styled("div", "figures", ...figures));
}

function part(one, title, isGated) {
  const counts = `speaks ${one.speaks.length}${isGated ? `, considers ${one.considers.length}` : ""}`;
  const reasons = one.reasons.map(([does, why, count]) => styled("li", "", styled("i", does), styled("span", "unseen", DOES[does]), ` ${count} × ${why}`));
  return styled(
    "figure",
    "",
    styled("figcaption", "row apart", styled("span", "", styled("strong", "", one.name), styled("small", "", styled("span", "side-name", ` · ${title}`), ` · ${one.profile}${one.is_adjusted ? ", with its own values" : ""}`)), styled("small", "", counts)),
    chart(one),
    styled("ul", "reasons", ...reasons),
  );
}

function difference({ author, text, personas }) {
  const side = (title, index) => {
    const alike = Map.groupBy(personas, (one) => one[index + 1].join());
    const acts = [...alike.values()].map((group) => {
      const [does, why] = group[0][index + 1];
      const names = group.map(([name]) => name).join(", ");
      return styled("p", "", styled("i", does), ` ${names}: ${DOES[does]} `, styled("small", "why", why));
    });
    return styled("div", "", styled("small", "side-name", title), ...acts);
  };
  return styled("li", "", styled("p", "text", styled("strong", "", author), " ", text), styled("div", "sides", ...SIDES.map(side)));
}

function showCauses({ causes, is_level, holdouts, profile }) {
  const [heading, list, offer] = byId("causes").children;
  byId("causes").hidden = !causes.length;
  heading.textContent = is_level ? "Why the totals are the same" : `Who does not follow the ${profile} profile in full`;
  list.replaceChildren(...causes.map((cause) => styled("li", "", cause)));
  offer.hidden = !holdouts.length;
  byId("overrule").textContent = `Compare with everybody on ${profile} in full`;
}

export function showComparison({ html, data }) {
  const sides = data.is_changed ? [data.before, data.after] : [data.before];
  const shown = data.differences.length < data.differing ? `, of which these are the first ${data.differences.length}` : "";
  const invitation = styled("div", "empty", styled("p", "", "Change a setting above and compare again, to see the difference here."));
  byId("verdict").textContent = new DOMParser().parseFromString(html, "text/html").body.textContent;
  byId("totals").replaceChildren(...sides.map((side, index) => total(side, SIDES[index], data.has_gate)), data.is_changed ? "" : invitation);
  showCauses(data);
  byId("parts").replaceChildren(
    ...data.before.personas.map((_, row) => styled("div", "sides", ...sides.map((side, index) => part(side.personas[row], SIDES[index], data.has_gate)))),
  );
  byId("differing").textContent = `They differ on ${data.differing} ${data.differing === 1 ? "message" : "messages"}${shown}`;
  byId("differences").replaceChildren(...data.differences.slice(0, UNFOLDED).map(difference));
  byId("more").lastElementChild.replaceChildren(...data.differences.slice(UNFOLDED).map(difference));
  byId("more").hidden = data.differences.length <= UNFOLDED;
  byId("differing").hidden = byId("differences").hidden = !data.differing;
  for (const note of document.querySelectorAll("[data-gated]")) note.hidden = !data.has_gate;
}
