// What the reader has decided for each loss, kept in the browser's storage.
// A pick is { to: a candidate's URL }, { typed: a URL that the reader gave } or { removed: true }.

const STORAGE_KEY = `postproc:picks:${siteId}`;
const STATES = { open: "to decide", redirected: "redirected", removed: "removed on purpose" };
const REMOVED = { removed: true };
// By the lost URL, so that picks outlast a new report on the same site.
let picks = loadPicks();
// For each action, the picks that it replaced.
const undoStack = [];

function loadPicks() {
  try {
    return new Map(JSON.parse(localStorage.getItem(STORAGE_KEY)));
  } catch {
    return new Map();
  }
}

function savePicks() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...picks]));
  } catch {
    byId("unsaved").hidden = false;
  }
}

const candidateAt = (loss, url) => loss.candidates.find(candidate => candidate.url === url);

// A candidate that only an earlier report offered may no longer exist, so its pick does not count.
function pickOf(loss) {
  const pick = picks.get(loss.url);
  return pick?.to && !candidateAt(loss, pick.to) ? undefined : pick;
}

function stateOf(loss) {
  const pick = pickOf(loss);
  return !pick ? "open" : pick.removed ? "removed" : "redirected";
}

// Each change is [loss, pick]. Without a pick, the loss is open again.
function storePicks(changes) {
  for (const [loss, pick] of changes) {
    if (pick) picks.set(loss.url, pick);
    else picks.delete(loss.url);
  }
  savePicks();
}

function setPicks(changes) {
  undoStack.push(changes.map(([loss]) => [loss, pickOf(loss)]));
  storePicks(changes);
}

// Take back the last action, and return the losses that it had changed.
function undoPicks() {
  const changes = undoStack.pop() ?? [];
  storePicks(changes);
  return changes.map(([loss]) => loss);
}
