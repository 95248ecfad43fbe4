// Which findings are shown. The filter lives in the page's address, so that Back and a reload restore all of it.

const filter = { text: "", state: "", proposal: "", code: "", folder: "", move: "" };
const filterWords = () => filter.text.toLowerCase().split(/\s+/).filter(Boolean);

function loadFilter() {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const name in filter) filter[name] = saved.get(name) ?? "";
}

function saveFilter() {
  const active = Object.entries(filter).filter(([, value]) => value);
  try {
    history.replaceState(null, "", `#${new URLSearchParams(active)}`);
  } catch {
    // A sandboxed frame may refuse. The filter still works until the reader leaves.
  }
}

const searchable = texts => texts.filter(Boolean).join("\n").toLowerCase();
const placeText = place => searchable(Object.values(placeTexts(place)).flat());

// What the card says, with the places behind its "more" button: those that match are drawn first.
function cardText(finding) {
  const own = finding.loss ? lossTexts(finding) : [finding.message];
  const places = [...finding.places, ...finding.related].map(placeText).join("\n");
  return `${searchable([...own, finding.code, finding.help, hitsText(finding), ...hopTexts(finding)])}\n${places}`;
}

function testFor(name) {
  const value = filter[name];
  if (name === "text") {
    const words = filterWords();
    return finding => words.every(word => (finding.searchText ??= cardText(finding)).includes(word));
  }
  if (name === "folder") return finding => finding.folders.some(folder => folder.startsWith(value));
  if (name === "state") return finding => finding.loss && stateOf(finding.loss) === value;
  return finding => finding[name] === value;
}

// The text filter is the slow one, and the sidebar asks for its result several times.
let lastSearch = { text: "", found: findings };

// A filter's own choices are counted as if it were off, so that they show what a click would give.
function matching(except) {
  if (lastSearch.text !== filter.text) lastSearch = { text: filter.text, found: findings.filter(testFor("text")) };
  const tests = Object.keys(filter).filter(name => filter[name] && name !== except && name !== "text").map(testFor);
  return lastSearch.found.filter(finding => tests.every(test => test(finding)));
}

// The places in the chosen folder come first, and among equals those that hold more of the filter's words.
function matchingFirst(places) {
  const words = filterWords();
  if (!filter.folder && !words.length) return places;
  const score = place => {
    const inFolder = filter.folder && place.folder.startsWith(filter.folder);
    const text = words.length ? placeText(place) : "";
    return (inFolder ? words.length + 1 : 0) + words.filter(word => text.includes(word)).length;
  };
  return places.map(place => [score(place), place]).sort((a, b) => b[0] - a[0]).map(([, place]) => place);
}
