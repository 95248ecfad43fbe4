"use strict";
// The site's text reaches the page only through append() and properties: nothing here parses HTML.
const byId = id => document.getElementById(id);
const { meanings, strings, findings } = JSON.parse(byId("data").textContent);
const BATCH = 50, FIRST_PLACES = 3, FIRST_MOVES = 10, FIRST_FOLDERS = 15, LONGEST_CHAIN = 12, MOVE_ROW = 28;
const PROPOSALS = { confident: "confident", doubtful: "needs a look", none: "no proposal" };
const filter = { code: "", proposal: "", folder: "", text: "" };
let shown = [];

const commas = number => number.toLocaleString("en");
const counted = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}
const span = (className, ...children) => make("span", { className }, ...children);
const link = (text, onclick) => make("button", { className: "link", onclick }, text);

// The first few items, and a button for the next ones.
function gradual(parent, items, draw, first, noun, start = 0) {
  const end = start + first;
  parent.append(...items.slice(start, end).map(draw));
  if (end < items.length) {
    const more = link(`+ ${counted(items.length - end, `more ${noun}`)}`, () => {
      more.remove();
      gradual(parent, items, draw, 200, noun, end);
    });
    parent.append(more);
  }
  return parent;
}

// How many items have each key, largest first.
function tally(items, keysOf) {
  const counts = new Map();
  for (const item of items) for (const key of keysOf(item)) if (key) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

// ---- One finding

const position = ([file, line, column]) => [strings[file], line, line && column].filter(Boolean).join(":");

function drawPlace(built) {
  const source = built[6], place = source ?? built;
  const [, , , text, , excerpt] = place;
  return make("div", { className: "place" },
    make("code", {}, position(place)),
    !excerpt && strings[text] && span("dim", make("code", {}, strings[text])),
    strings[built[4]] && span("dim", strings[built[4]]),
    source && span("dim", `built into ${position(built)}`),
    excerpt && make("pre", {}, excerpt[0].trimStart(), make("mark", {}, excerpt[1]), excerpt[2]));
}

const drawPlaces = (places, className) =>
  places && gradual(make("div", { className }), places, drawPlace, FIRST_PLACES, "place");

function drawChain({ chain, code, severity }) {
  if (!chain || chain.length < 2) return null;
  const hop = url => make("li", {}, make("code", {}, url));
  const skipped = chain.length - LONGEST_CHAIN;
  const hops = skipped > 1
    ? [...chain.slice(0, LONGEST_CHAIN - 1).map(hop), make("li", { className: "dim" }, counted(skipped, "more hop"))]
    : chain.slice(0, -1).map(hop);
  const ending = code === "redirect-loop" ? "loop" : code === "link-through-redirect" ? "passed" : severity;
  return make("ol", { className: "chain", ariaLabel: "Redirect chain" },
    ...hops, Object.assign(hop(chain.at(-1)), { className: `end ${ending}` }));
}

// A URL with the segments that the other one lacks marked.
function drawChange(url, other, className) {
  const [mine, theirs] = [url, other ?? url].map(text => text.split(/(?<=\/)|(?=#)/));
  const most = Math.min(mine.length, theirs.length);
  let head = 0, tail = 0;
  while (head < most && mine[head] === theirs[head]) head++;
  while (head + tail < most && mine.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const changed = mine.slice(head, mine.length - tail).join("");
  return make("code", { className }, mine.slice(0, head).join(""), changed && make("mark", {}, changed),
    mine.slice(mine.length - tail).join(""));
}

function drawLoss(finding, badge, previous) {
  const { lost, to, reason, proposal, message, help } = finding;
  // Most losses have the same advice, which is given once for each run of them.
  const advice = to || help === previous?.help ? null : help;
  return make("div", { className: "loss" },
    make("div", {}, make("p", {}, drawChange(lost, to, "old")),
      badge, message.startsWith(`${lost} `) && span("dim", message.slice(lost.length))),
    span("arrow", "\u2192"),
    make("div", { className: proposal },
      to && make("p", {}, drawChange(to, lost, "new")),
      span("badge", PROPOSALS[proposal]), span("dim reason", reason ?? advice)));
}

function drawFinding(finding, previous) {
  const badge = make("span", { className: "badge", title: `${finding.severity}: ${meanings[finding.code]}` }, finding.code);
  const article = (...parts) => make("article", { className: finding.severity }, ...parts);
  if (finding.lost) return article(drawLoss(finding, badge, previous), drawChain(finding));
  return article(
    make("div", { className: "head" }, make("h3", {}, finding.message), badge),
    drawChain(finding),
    drawPlaces(finding.places, "places"),
    drawPlaces(finding.related, "places related"),
    finding.help && make("p", { className: "help" }, finding.help));
}

// ---- Folder moves: old folders on the left, new ones on the right, and a band as wide as the pages that went

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function drawMoves(limit) {
  const all = tally(shown, finding => [finding.move?.join("\n")]).map(([key, pages]) => [...key.split("\n"), pages]);
  const moves = all.slice(0, limit);
  byId("moves").parentNode.hidden = !moves.length;
  const sides = [0, 1].map(side => [...new Set(moves.map(move => move[side]))]);
  const height = MOVE_ROW * Math.max(sides[0].length, sides[1].length);
  const bands = moves.map(([from, to, pages]) => {
    const [left, right] = [from, to].map((folder, side) => MOVE_ROW * (sides[side].indexOf(folder) + 0.5));
    return svg("path", { d: `M0 ${left}C50 ${left} 50 ${right} 100 ${right}`, "stroke-width": 2 + 18 * pages / moves[0][2] },
      svg("title", {}, `${from} \u2192 ${to}: ${counted(pages, "page")}`));
  });
  const arrived = folder => moves.reduce((sum, [, to, pages]) => sum + (to === folder ? pages : 0), 0);
  const oldFolder = title => make("button", { title, onclick: () => choose("folder", title === "/" ? "" : title) }, title);
  const newFolder = title => make("p", { title }, title, span("dim", ` ${counted(arrived(title), "page")}`));
  byId("moves").replaceChildren(
    make("div", { className: "flow" },
      make("div", {}, ...sides[0].map(oldFolder)),
      svg("svg", { viewBox: `0 0 100 ${height}`, height, preserveAspectRatio: "none" }, ...bands),
      make("div", {}, ...sides[1].map(newFolder))),
    all.length > limit ? link(`+ ${counted(all.length - limit, "more move")}`, () => drawMoves(limit + BATCH)) : "");
}

// ---- Filters

function searchText(finding) {
  const places = [...finding.places ?? [], ...finding.related ?? []].flatMap(place => place[6] ? [place, place[6]] : [place]);
  const written = new Set(places.flatMap(([file, , , text]) => [strings[file], strings[text]]));
  const { code, message, help, lost, to, reason, chain } = finding;
  return [code, message, help, lost, to, reason, ...chain ?? [], ...written].join("\n").toLowerCase();
}

const TESTS = {
  code: (finding, code) => finding.code === code,
  proposal: (finding, proposal) => finding.proposal === proposal,
  folder: (finding, folder) => finding.folders.some(name => name.startsWith(folder)),
  text: (finding, text) => text.split(" ").every(word => (finding.search ??= searchText(finding)).includes(word)),
};

// A filter's own choices are counted as if it were off, so that they show what a click would give.
function matching(except) {
  const active = Object.entries(filter).filter(([name, value]) => value && name !== except);
  return findings.filter(finding => active.every(([name, value]) => TESTS[name](finding, value)));
}

function choice(name, value, label, count, properties, otherwise = "") {
  const chosen = filter[name] === value, id = `${name}:${value}`;
  const onclick = () => {
    choose(name, chosen ? otherwise : value);
    byId(id)?.focus();
  };
  return make("button", { id, ariaPressed: String(chosen), onclick, ...properties }, label, span("dim", commas(count)));
}

// The folders in `parent`, opened along the way to the chosen one.
function drawFolders(candidates, parent) {
  const child = name => name.startsWith(parent) && name.slice(0, name.indexOf("/", parent.length) + 1);
  const counts = tally(candidates, finding => new Set(finding.folders.map(child)));
  const opened = counts.findIndex(([folder]) => filter.folder.startsWith(folder));
  const draw = ([folder, count]) => make("div", {},
    choice("folder", folder, folder.slice(parent.length), count, {}, parent),
    filter.folder.startsWith(folder) && Object.assign(drawFolders(candidates, folder), { className: "inside" }));
  return gradual(make("div"), counts, draw, Math.max(FIRST_FOLDERS, opened + 1), "folder");
}

function drawFilters() {
  const fill = (id, choices) => {
    byId(id).replaceChildren(...choices);
    byId(id).parentNode.hidden = !byId(id).textContent;
  };
  const [codes, proposals] = ["code", "proposal"].map(name => new Map(tally(matching(name), finding => [finding[name]])));
  fill("codes", [...severities].map(([code, className]) =>
    choice("code", code, code, codes.get(code) ?? 0, { className, title: meanings[code] })));
  fill("proposals", Object.entries(hasLosses ? PROPOSALS : {}).map(([name, label]) =>
    choice("proposal", name, label, proposals.get(name) ?? 0, { className: name })));
  fill("folders", [drawFolders(matching("folder"), "")]);
}

function drawMore() {
  const drawn = byId("findings").childElementCount;
  const batch = shown.slice(drawn, drawn + BATCH);
  byId("findings").append(...batch.map((finding, index) => drawFinding(finding, shown[drawn + index - 1])));
  byId("more").hidden = drawn + BATCH >= shown.length;
}

function update() {
  shown = matching();
  const filtered = Object.values(filter).some(Boolean);
  byId("count").textContent = (filtered ? `${commas(shown.length)} of ` : "") + counted(findings.length, "finding");
  byId("clear").hidden = !filtered;
  byId("findings").replaceChildren();
  drawFilters();
  drawMoves(FIRST_MOVES);
  drawMore();
}

function choose(name, value) {
  filter[name] = value;
  update();
  scrollTo(0, 0);
}

for (const finding of findings) {
  finding.folders = (finding.folders ?? []).map(number => strings[number]);
  if (finding.lost) finding.proposal = finding.confident ? "confident" : finding.to ? "doubtful" : "none";
}
const severities = new Map(findings.map(finding => [finding.code, finding.severity]));
const hasLosses = findings.some(finding => finding.lost);

byId("text").oninput = event => choose("text", event.target.value.trim().toLowerCase());
byId("more").onclick = drawMore;
byId("clear").onclick = () => {
  for (const name in filter) filter[name] = "";
  byId("text").value = "";
  update();
};
addEventListener("keydown", event => {
  if (event.key !== "/" || event.target === byId("text")) return;
  event.preventDefault();
  byId("text").focus();
});
new IntersectionObserver(entries => entries.at(-1).isIntersecting && drawMore(), { rootMargin: "600px" }).observe(byId("more"));
byId("plain").remove();
byId("report").hidden = false;
update();
