// The buttons that set the filter: the lists in the sidebar, and the folder moves.

const FIRST_FOLDERS = 12;
const FIRST_MOVES = 4;
const ROOT = "/";
const severities = new Map(findings.map(finding => [finding.code, finding.severity]));

// A second click turns the filter off, or sets it to `otherwise`.
function filterButton(name, value, properties, children, otherwise = "") {
  const chosen = filter[name] === value;
  const onclick = () => changeFilter({ [name]: chosen ? otherwise : value });
  return make("button", { id: `${name}:${value}`, ariaPressed: String(chosen), onclick, ...properties }, ...children);
}

const withCount = (label, count) => [label, span("dim", commas(count ?? 0))];

function fillSection(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).parentNode.hidden = !byId(id).textContent;
}

// The first `usual` keys, or more if it takes more to show the chosen one.
const enoughToShow = (keys, isChosen, usual) => Math.max(usual, keys.findIndex(isChosen) + 1);

// The folders right inside `parent`, with the number of findings in each.
function foldersIn(candidates, parent) {
  const child = name => name.startsWith(parent) && name.slice(0, name.indexOf("/", parent.length) + 1);
  const counts = tally(candidates, finding => new Set(finding.folders.map(child)));
  // The chosen folder stays in the list when other filters leave nothing in it, so that it can be turned off.
  const chosen = child(filter.folder);
  if (chosen && !counts.has(chosen)) counts.set(chosen, 0);
  return counts;
}

// `docs/` is listed as `docs/api/` if that holds all of its findings.
function deepestFolder(candidates, folder) {
  const inside = candidates.flatMap(finding => finding.folders).filter(name => name.startsWith(folder));
  if (filter.folder.startsWith(folder)) inside.push(filter.folder);
  let shared = inside[0];
  for (const name of inside) {
    while (!name.startsWith(shared)) shared = shared.replace(/[^/]*\/$/, "");
  }
  return shared;
}

// The folders in `parent`, opened along the way to the chosen one.
function drawFolders(candidates, parent) {
  const counts = foldersIn(candidates, parent);
  const folders = [...counts.keys()].sort((a, b) => (b === ROOT) - (a === ROOT));
  const isOpen = folder => filter.folder.startsWith(folder);
  const draw = child => {
    const folder = deepestFolder(candidates, child);
    const label = folder === ROOT ? "/ (top level)" : folder.slice(parent.length);
    return make("div", {},
      filterButton("folder", folder, {}, withCount(label, counts.get(child)), parent),
      isOpen(folder) && Object.assign(drawFolders(candidates, folder), { className: "inside" }));
  };
  return gradual(make("div"), folders, draw, enoughToShow(folders, isOpen, FIRST_FOLDERS), "folder");
}

function drawChoices(id, name, labels, valueOf, propertiesOf) {
  const counts = tally(matching(name), finding => [valueOf(finding)]);
  fillSection(id, labels.map(([value, label]) =>
    filterButton(name, value, propertiesOf(value), withCount(label, counts.get(value)))));
}

const dot = tone => ({ className: `dot ${tone}` });

function drawStates() {
  const labels = losses.length ? Object.entries(STATES) : [];
  drawChoices("states", "state", labels, finding => finding.loss && stateOf(finding.loss), dot);
}

function drawSidebar() {
  drawStates();
  drawChoices("proposals", "proposal", losses.length ? Object.entries(PROPOSALS) : [], finding => finding.proposal, dot);
  drawChoices("codes", "code", [...severities.keys()].map(code => [code, code]), finding => finding.code,
    code => ({ ...dot(severities.get(code)), title: meanings[code] }));
  fillSection("folders", [drawFolders(matching("folder"), "")]);
}

// One row for each pair of an old and a new folder. A click shows the pages that it counts.
function drawMoves() {
  const counts = tally(matching("move"), finding => [finding.move]);
  const moves = [...counts.keys()];
  const draw = move => {
    const [from, to] = move.split("\n");
    const bar = span("share");
    bar.style.width = `${100 * counts.get(move) / counts.get(moves[0])}%`;
    return filterButton("move", move, { className: "move" }, [
      span("", make("code", {}, from), span("dim", ` ${ARROW} `), make("code", {}, to)),
      span("track", bar),
      span("dim pages", counted(counts.get(move), "page")),
    ]);
  };
  const first = enoughToShow(moves, move => move === filter.move, FIRST_MOVES);
  fillSection("moves", [gradual(make("div"), moves, draw, first, "move")]);
}
