/** @typedef {Node | string | false | undefined} Child */

/**
 * Makes an element. A string among its children is always text.
 * @type {(tag: string, attributes?: Record<string, string | number | boolean | undefined>, ...children: Child[]) => HTMLElement}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, String(value));
  element.append(...children.flatMap((child) => child || []));
  return element;
}

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Writing the same text again would make a screen reader repeat it. */
export function setText(/** @type {Element} */ element, /** @type {string} */ text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives an element these children, and changes only what differs, so that focus and selection stay where they are.
 * @type {(parent: Node, wanted: Node[]) => void}
 */
export function patch(parent, wanted) {
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
  wanted.forEach((next, i) => {
    const present = parent.childNodes[i];
    if (!present) parent.appendChild(next);
    else if (present.isEqualNode(next)) return;
    else if (present instanceof Element && next instanceof Element && identity(present) === identity(next)) update(present, next);
    else present.replaceWith(next);
  });
}

/** A control never becomes another's under the user's finger. */
const identity = (/** @type {Element} */ element) => `${element.tagName} ${element.getAttribute("data-id")}`;

/** @type {(present: Element, next: Element) => void} */
function update(present, next) {
  for (const name of present.getAttributeNames()) if (!next.hasAttribute(name)) present.removeAttribute(name);
  for (const { name, value } of next.attributes) present.setAttribute(name, value);
  patch(present, [...next.childNodes]);
}
