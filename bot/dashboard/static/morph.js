// Makes an element look like another by the smallest changes, so that selection, focus and scroll stay as they are.

const REVEAL_FRAMES = 24;
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const wanted = new WeakMap(); // by text node, what it is on its way to saying

export function morph(node, model) {
  if (node.nodeType !== Node.ELEMENT_NODE) return write(node, model.data);
  if (node.dateTime && node.dateTime === model.dateTime) return; // it is in the reader's own zone by now
  for (const { name } of [...node.attributes]) if (name !== "open" && !model.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of model.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const [olds, news] = [[...node.childNodes], [...model.childNodes]];
  news.forEach((child, index) => {
    if (!olds[index]) node.append(child);
    else if (olds[index].nodeName === child.nodeName) morph(olds[index], child);
    else olds[index].replaceWith(child);
  });
  for (const old of olds.slice(news.length)) old.remove();
}

// A reply grows by whole sentences, which are let in a few letters at a time.
function write(node, text) {
  if ((wanted.get(node) ?? node.data) === text) return;
  wanted.set(node, text);
  if (!text.startsWith(node.data)) return void (node.data = text);
  const isGradual = !calm.matches && node.parentElement.closest(".said");
  const letters = [...text.slice(node.length)];
  const stride = isGradual ? Math.ceil(letters.length / REVEAL_FRAMES) : letters.length;
  (function reveal() {
    if (wanted.get(node) !== text || !letters.length) return;
    node.appendData(letters.splice(0, stride).join(""));
    requestAnimationFrame(reveal);
  })();
}
