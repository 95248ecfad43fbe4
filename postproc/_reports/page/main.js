// The list of findings, which is drawn a batch at a time, and the page's start.

const BATCH = 50;
let shown = [];

function drawMore() {
  const drawn = byId("findings").childElementCount;
  byId("findings").append(...shown.slice(drawn, drawn + BATCH).map(drawFinding));
  byId("more").hidden = drawn + BATCH >= shown.length;
}

function update() {
  shown = matching();
  const filtered = Object.values(filter).some(Boolean);
  byId("count").textContent = (filtered ? `${commas(shown.length)} of ` : "") + counted(findings.length, "finding");
  byId("clear").hidden = !filtered;
  byId("nothing").hidden = shown.length > 0;
  if (byId("text").value !== filter.text) byId("text").value = filter.text;
  keepingFocus(() => {
    byId("findings").replaceChildren();
    drawSidebar();
    drawMoves();
    drawMore();
  });
  if (losses.length) drawProgress();
}

function changeFilter(values) {
  Object.assign(filter, values);
  saveFilter();
  update();
  // Back to the start of the list, if the reader had scrolled past it.
  scrollBy(0, Math.min(0, document.querySelector("main").getBoundingClientRect().top));
}

function restoreFilter() {
  loadFilter();
  update();
}

byId("text").oninput = event => changeFilter({ text: event.target.value });
byId("clear").onclick = () => {
  changeFilter(Object.fromEntries(Object.keys(filter).map(name => [name, ""])));
  byId("text").focus();
};
byId("more").onclick = () => {
  const last = byId("findings").lastElementChild;
  drawMore();
  goTo(last.nextElementSibling);
};
addEventListener("keydown", onKey);
addEventListener("hashchange", restoreFilter);
new IntersectionObserver(entries => entries.at(-1).isIntersecting && drawMore(), { rootMargin: "600px" })
  .observe(byId("more"));

// On a narrow screen the filters fold away above the list. The width is that of report.css.
const narrow = matchMedia("(max-width: 760px)");
narrow.onchange = () => { byId("sidebar").open = !narrow.matches; };
narrow.onchange();

byId("plain").remove();
byId("report").hidden = false;
byId("review").hidden = byId("bulk").hidden = !losses.length;
startReview();
restoreFilter();
