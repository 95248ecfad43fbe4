// The card of a lost page or anchor: the old URL on one side, and the reader's choices on the other.

// The loss behind each card that is drawn.
const lossOfCard = new WeakMap();

// The message without the URL that it starts with, which stands right above it.
function problemText({ loss, message }) {
  const subject = [loss.url, loss.url.split("#")[0]].find(url => message.startsWith(`${url} `));
  return subject ? message.slice(subject.length + 1) : message;
}

function lossTexts(finding) {
  const { url, title, candidates } = finding.loss;
  const offered = candidates.flatMap(candidate => [candidate.url, candidate.title, candidate.reason]);
  return [url, title, problemText(finding), PROPOSALS[finding.proposal], ...offered];
}

// A URL with the segments that the other one lacks marked.
function drawChange(url, other, className) {
  const [mine, theirs] = [url, other ?? url].map(text => text.split(/(?<=\/)|(?=#)/));
  const most = Math.min(mine.length, theirs.length);
  let head = 0, tail = 0;
  while (head < most && mine[head] === theirs[head]) head++;
  while (head + tail < most && mine.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const changed = mine.slice(head, mine.length - tail).join("");
  return make("code", { className },
    mine.slice(0, head).join(""), changed && make("mark", {}, changed), mine.slice(mine.length - tail).join(""));
}

const drawKey = key => make("kbd", { ariaHidden: "true" }, key);

// A second click takes the pick back.
function choiceButton(loss, pick, className, key, content) {
  const button = make("button", { className: `choice ${className}` }, drawKey(key), content);
  button.setAttribute("aria-keyshortcuts", key);
  button.onclick = () => decide([[loss, button.ariaPressed === "true" ? undefined : pick]]);
  return button;
}

function drawCandidate(loss, { url, title, reason }, index) {
  return choiceButton(loss, { to: url }, "candidate", String(index + 1), span("",
    title && span("title", title), drawChange(url, loss.url, "new"), reason && span("dim reason", reason)));
}

function drawTypedTarget(loss) {
  const input = make("input", {
    placeholder: "Another URL", ariaLabel: `Another URL for ${loss.url}`, autocomplete: "off", spellcheck: false,
  });
  input.setAttribute("aria-keyshortcuts", "o");
  input.onchange = () => {
    const typed = input.value.trim();
    decide([[loss, typed ? { typed } : undefined]]);
  };
  return make("label", { className: "choice typed" }, drawKey("o"), input);
}

function drawLoss(finding) {
  const { loss, proposal } = finding;
  const hits = hitsText(finding);
  const old = make("div", { className: "lost" },
    loss.title && make("h3", {}, loss.title),
    make("p", {}, drawChange(loss.url, loss.candidates[0]?.url, "old")),
    make("p", { className: "dim" }, problemText(finding)),
    make("p", { className: "badges" },
      drawCode(finding), span(`badge ${proposal}`, PROPOSALS[proposal]), hits && span("badge none", hits)));
  const choices = make("div", { className: "choices", role: "group", ariaLabel: `Where ${loss.url} went` },
    ...loss.candidates.map((candidate, index) => drawCandidate(loss, candidate, index)),
    make("div", { className: "others" },
      choiceButton(loss, REMOVED, "remove", "x", "Removed on purpose"), drawTypedTarget(loss)));
  const advice = make("div", { className: "advice" },
    drawHelp(finding), make("code", { className: "rule" }),
    copyButton("Copy rule", () => ruleOf(loss, pickOf(loss) ?? { to: loss.candidates[0].url })));
  const card = make("article", { className: `loss ${finding.severity}`, tabIndex: -1, ariaLabel: loss.url },
    make("div", { className: "sides" }, old, choices, advice), drawChain(finding), drawEvidence(finding));
  lossOfCard.set(card, loss);
  showPick(card);
  return card;
}

// Bring a card up to date in place, so that the focus stays where it is.
function showPick(card) {
  const loss = lossOfCard.get(card);
  const pick = pickOf(loss), state = stateOf(loss);
  const shownPick = JSON.stringify(pick ?? null);
  if (card.shownPick === shownPick) return;
  card.shownPick = shownPick;
  card.dataset.state = state;
  card.querySelectorAll(".candidate").forEach((button, index) => {
    button.ariaPressed = String(loss.candidates[index].url === pick?.to);
  });
  card.querySelector(".remove").ariaPressed = String(state === "removed");
  card.querySelector(".typed input").value = pick?.typed ?? "";
  card.querySelector(".typed").classList.toggle("picked", Boolean(pick?.typed));
  card.querySelector(".rule").textContent = state === "redirected" ? ruleOf(loss, pick) : "";
  card.querySelector(".copy").hidden = state === "removed" || (!pick && !loss.candidates.length);
}
