// Trades the code in the link for a session.

const root = document.body.dataset.root;
const code = location.hash.slice(1);
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());

const response = await fetch(`${root}/enter`, {
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify({ code }),
});
if (response.ok) {
  location.replace(`${root}/`);
} else {
  document.querySelector("h1").textContent = (await response.json()).text;
  document.querySelector("#again").hidden = false;
}
