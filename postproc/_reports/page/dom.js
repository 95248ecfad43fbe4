// Building elements. The site's text reaches the page only through append() and properties: no script parses HTML.

const byId = id => document.getElementById(id);
const numbers = new Intl.NumberFormat("en");
const commas = number => numbers.format(number);
const counted = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;

// Children that are null, false or empty are left out.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}
const span = (className, ...children) => make("span", { className }, ...children);
const link = (text, onclick) => make("button", { className: "link", onclick }, text);

// Focus an element, or the button that it starts with.
function focusOn(element) {
  const target = element.querySelector(":scope > button:first-child") ?? element;
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

// Fill `parent` with the first few items, and a button for the next ones.
function gradual(parent, items, draw, first, noun, start = 0) {
  const end = start + first;
  parent.append(...items.slice(start, end).map(draw));
  if (end < items.length) {
    const more = link(`+ ${counted(items.length - end, `more ${noun}`)}`, () => {
      const last = more.previousElementSibling;
      more.remove();
      gradual(parent, items, draw, 200, noun, end);
      focusOn(last.nextElementSibling);
    });
    parent.append(more);
  }
  return parent;
}

// Run `redraw`, and give the focus back to the element that has taken the focused one's id.
function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  if (focused && !focused.isConnected) focusOn((focused.id && byId(focused.id)) || byId("count"));
}

function copyButton(label, textOf) {
  const button = make("button", { className: "button copy" }, label);
  button.onclick = async () => {
    button.textContent = await copyText(textOf()) ? "Copied" : "Could not copy";
    setTimeout(() => { button.textContent = label; }, 1500);
  };
  return button;
}

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served over plain http has only the older interface.
    const fill = event => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    removeEventListener("copy", fill);
    return copied;
  }
}
