// The findings, as html_data.py wrote them. A finding of `diff` about a lost page or anchor has a `loss`.

const { siteId, hasRules, meanings, strings, findings } = JSON.parse(byId("data").textContent);
const PROPOSALS = { confident: "confident", doubtful: "needs a look", none: "no proposal" };
const ARROW = "\u2192";

function readPlace([file, folder, text, label, line, column, excerpt, source]) {
  return {
    file: strings[file], folder: strings[folder], text: strings[text], label: strings[label],
    line, column, excerpt, source: source && readPlace(source),
  };
}

for (const finding of findings) {
  const { loss } = finding;
  finding.places = (finding.places ?? []).map(readPlace);
  finding.related = (finding.related ?? []).map(readPlace);
  finding.chain ??= [];
  finding.folders = loss ? [loss.folder] : [...new Set(finding.places.map(place => place.folder))].filter(Boolean);
  if (loss) {
    finding.proposal = loss.confident ? "confident" : loss.candidates.length ? "doubtful" : "none";
    // No URL holds a line break.
    finding.move = loss.move?.join("\n");
  }
}
const losses = findings.filter(finding => finding.loss).map(finding => finding.loss);

// How many items have each key, largest first.
function tally(items, keysOf) {
  const counts = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) if (key) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}
