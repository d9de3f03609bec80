// Making elements. Text from the data only ever becomes a text node or an attribute's value.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, string>} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element @param {Record<string, string>} attributes @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} kind @param {() => void} action @param {Child[]} children */
export function button(kind, action, ...children) {
  const element = el("button", { type: "button", class: kind }, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} id @param {string} heading @param {Child} lead @param {Child[]} children */
export function section(id, heading, lead, ...children) {
  const title = el("h2", { id: `${id}-heading`, tabindex: "-1" }, heading);
  const about = lead && el("p", { class: "lead" }, lead);
  return el("section", { id, "aria-labelledby": title.id }, title, about, ...children);
}

/**
 * Moves to a section. In a notebook, a link to an anchor would load the notebook into the frame,
 * and `scrollIntoView` would scroll the notebook too.
 * @param {string} id
 */
export function goTo(id) {
  const heading = document.getElementById(`${id}-heading`);
  heading?.focus({ preventScroll: true });
  scrollBy(0, (heading?.getBoundingClientRect().top ?? 0) - 64);
}

/** @type {WeakMap<Element, { draw: (width: number) => Node, width: number }>} */
const drawings = new WeakMap();
/** @type {Set<Element>} */
const waiting = new Set();

const resizes = new ResizeObserver((entries) => {
  if (waiting.size === 0) setTimeout(drawWaiting);
  for (const { target } of entries) waiting.add(target);
});

/** Draws a few at a time, so that the page answers meanwhile. */
function drawWaiting() {
  const until = performance.now() + 40;
  for (const holder of waiting) {
    waiting.delete(holder);
    const [drawing, width] = [drawings.get(holder), holder.clientWidth];
    if (!holder.isConnected) resizes.unobserve(holder);
    if (drawing && width > 0 && width !== drawing.width) {
      drawing.width = width;
      holder.replaceChildren(drawing.draw(width));
    }
    if (performance.now() > until) return void setTimeout(drawWaiting);
  }
}

/**
 * Fills `holder` with a drawing as wide as itself, and again whenever its width changes.
 * @template {Element} E
 * @param {E} holder @param {(width: number) => Node} draw
 */
export function fitted(holder, draw) {
  holder.classList.add("drawing");
  drawings.set(holder, { draw, width: 0 });
  resizes.observe(holder);
  return holder;
}

/**
 * Shows the first few items, and a button for more.
 * @template T
 * @param {Element} list @param {T[]} items @param {(item: T, at: number) => HTMLElement} make
 * @param {number} first @param {number} step
 * @returns The button's row.
 */
export function paged(list, items, make, first, step) {
  const show = (/** @type {number} */ count) => {
    const from = list.children.length;
    list.append(...items.slice(from, from + count).map((item, at) => make(item, from + at)));
    const left = items.length - list.children.length;
    row.hidden = left === 0;
    const rest = left > step ? ` of ${left.toLocaleString("en-US")}` : "";
    more.textContent = `Show ${Math.min(step, left)} more${rest}`;
    return list.children[from];
  };
  const more = button("outlined", () => {
    show(step).querySelector("button")?.focus({ preventScroll: true });
  });
  const row = el("p", { class: "more" }, more);
  list.replaceChildren();
  show(first);
  return row;
}
