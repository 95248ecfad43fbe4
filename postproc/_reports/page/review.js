// Reviewing the losses: deciding for one or for many, the progress, the keys, and the TOML dialog.

// The changes that each button for "all shown" would make.
function bulkChanges() {
  const listed = matching().filter(finding => finding.loss).map(finding => finding.loss);
  return {
    accept: listed.filter(loss => !pickOf(loss) && loss.candidates.length)
      .map(loss => [loss, { to: loss.candidates[0].url }]),
    remove: listed.filter(loss => stateOf(loss) !== "removed").map(loss => [loss, REMOVED]),
    reset: listed.filter(pickOf).map(loss => [loss, undefined]),
  };
}

const BULK_LABELS = {
  accept: count => `Accept ${counted(count, "proposal")}`,
  remove: count => `Mark ${commas(count)} as removed`,
  reset: count => `Clear ${counted(count, "pick")}`,
};

function drawProgress() {
  // `disabled` would take the focus from the button that was just pressed.
  for (const [name, changes] of Object.entries(bulkChanges())) {
    const properties = { textContent: BULK_LABELS[name](changes.length), ariaDisabled: String(!changes.length) };
    Object.assign(byId(`${name}-all`), properties);
  }
  byId("undo").ariaDisabled = String(!undoStack.length);
  const decided = losses.filter(pickOf).length;
  Object.assign(byId("progress"), { max: losses.length, value: decided });
  byId("decided").textContent = `${commas(decided)} of ${commas(losses.length)} decided`;
}

const lossCards = () => [...byId("findings").children].filter(card => lossOfCard.has(card));

// A card that no longer fits the filter stays, so that the list does not jump under the reader's hand.
function showPicks() {
  lossCards().forEach(showPick);
  keepingFocus(drawStates);
  drawProgress();
}

function decide(changes) {
  setPicks(changes);
  showPicks();
}

function decideForAll(name) {
  const changes = bulkChanges()[name];
  if (!changes.length) return;
  setPicks(changes);
  update();
}

function undo() {
  const changed = undoPicks();
  const card = changed.length === 1 && lossCards().find(card => lossOfCard.get(card) === changed[0]);
  if (card) showPicks();
  else if (changed.length) update();
  return card;
}

// ---- The TOML dialog

function drawEdits() {
  const draw = ({ where, text }) => make("section", {},
    make("div", { className: "head" }, make("h4", {}, where), copyButton("Copy", () => text)),
    make("textarea", { value: text, readOnly: true, wrap: "off", ariaLabel: where, rows: text.split("\n").length }));
  const edits = configEdits(byId("rules-form").value, byId("ignore-form").value).map(draw);
  byId("edits").replaceChildren(...edits.length ? edits : [make("p", {}, "You have not picked anything yet.")]);
}

function showToml() {
  drawEdits();
  byId("toml").showModal();
  byId("edits").querySelector(".copy")?.focus();
}

// ---- Keys

function goTo(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

function nextCard(card) {
  if (!card.nextElementSibling) drawMore();
  return card.nextElementSibling;
}

// Where `j` and `k` start when no card has the focus.
function firstCardInView() {
  const top = document.querySelector(".bar").getBoundingClientRect().bottom;
  return [...byId("findings").children].find(card => card.getBoundingClientRect().bottom > top);
}

// Act on a key that was pressed outside any text box. The result says whether the key means anything here.
function pressKey(key, card) {
  const loss = lossOfCard.get(card);
  const candidate = /^[1-9]$/.test(key) && loss?.candidates[key - 1];
  if (key === "/") byId("text").focus();
  else if (key === "j") goTo(card ? nextCard(card) : firstCardInView());
  else if (key === "k") goTo(card ? card.previousElementSibling : firstCardInView());
  else if (key === "u" && losses.length) goTo(undo() || null);
  else if (key === "t" && losses.length) showToml();
  else if (key === "o" && loss) card.querySelector(".typed input").focus();
  else if (candidate || (key === "x" && loss)) {
    decide([[loss, candidate ? { to: candidate.url } : REMOVED]]);
    goTo(nextCard(card));
  } else return false;
  return true;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("toml").open) return;
  const card = event.target.closest("article");
  if (!event.target.matches("input")) {
    if (pressKey(event.key, card)) event.preventDefault();
  } else if (event.key === "Enter") {
    // Leaving a box commits what was typed in it.
    goTo(card ? nextCard(card) ?? card : byId("findings").firstElementChild);
  } else if (event.key === "Escape" && card) {
    event.target.value = pickOf(lossOfCard.get(card))?.typed ?? "";
    goTo(card);
  }
}

function startReview() {
  for (const name in BULK_LABELS) byId(`${name}-all`).onclick = () => decideForAll(name);
  byId("undo").onclick = undo;
  byId("export").onclick = showToml;
  byId("close").onclick = () => byId("toml").close();
  byId("rules-form").value = hasRules ? "table" : "none";
  byId("forms").onchange = drawEdits;
  // Another tab may hold the same report.
  addEventListener("storage", event => {
    if (event.key !== STORAGE_KEY) return;
    picks = loadPicks();
    showPicks();
  });
}
