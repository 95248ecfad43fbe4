// The card of a finding. The functions named ...Texts say what a card shows, and the text filter searches the same.

const FIRST_PLACES = 3;
const LONGEST_CHAIN = 12;

const position = ({ file, line, column }) => line ? `${file}:${line}${column ? `:${column}` : ""}` : file;
const hitsText = ({ hits }) => hits === undefined ? "" : counted(hits, "hit");

function placeTexts(built) {
  const place = built.source ?? built;
  return {
    position: position(place),
    written: place.excerpt ? "" : place.text,
    label: built.label,
    builtInto: built.source ? `built into ${position(built)}` : "",
    excerpt: place.excerpt?.join(""),
  };
}

function drawPlace(place) {
  const texts = placeTexts(place);
  const { excerpt } = place.source ?? place;
  return make("div", { className: "place" },
    make("code", {}, texts.position),
    texts.written && span("dim", " ", make("code", {}, texts.written)),
    texts.label && span("dim", " ", texts.label),
    texts.builtInto && span("dim", " ", texts.builtInto),
    excerpt && make("pre", {}, excerpt[0].trimStart(), make("mark", {}, excerpt[1]), excerpt[2]));
}

function drawPlaces(places, className, first) {
  return places.length > 0 && gradual(make("div", { className }), matchingFirst(places), drawPlace, first, "place");
}

function hopTexts({ chain }) {
  if (chain.length < 2) return [];
  const skipped = chain.length - LONGEST_CHAIN;
  return skipped > 1 ? [...chain.slice(0, LONGEST_CHAIN - 1), counted(skipped, "more hop"), chain.at(-1)] : chain;
}

function drawChain(finding) {
  const hops = hopTexts(finding).map(text => make("li", {}, make("code", {}, text)));
  if (!hops.length) return null;
  const endings = { "redirect-loop": "loop", "link-through-redirect": "passed", "weaker-redirect": "passed" };
  hops.at(-1).className = `end ${endings[finding.code] ?? finding.severity}`;
  return make("ol", { className: "chain", ariaLabel: "Redirect chain" }, ...hops);
}

const drawCode = ({ code, severity }) =>
  make("span", { className: `badge ${severity}`, title: `${severity}: ${meanings[code]}` }, code);
const drawHelp = ({ help }) => help && make("p", { className: "help" }, help);
// Evidence is a chain's rules, which make sense only together.
const drawEvidence = ({ related }) => drawPlaces(related, "places related", LONGEST_CHAIN);

function drawFinding(finding) {
  if (finding.loss) return drawLoss(finding);
  const hits = hitsText(finding);
  return make("article", { className: finding.severity, tabIndex: -1 },
    make("div", { className: "head" },
      make("h3", {}, finding.message), hits && span("dim", hits), drawCode(finding)),
    drawChain(finding),
    drawPlaces(finding.places, "places", finding.code === "redirect-loop" ? LONGEST_CHAIN : FIRST_PLACES),
    drawEvidence(finding),
    drawHelp(finding));
}
