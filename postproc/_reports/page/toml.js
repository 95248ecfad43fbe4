// The picks as TOML. A table or a key may occur only once in a file, so the text depends on what the config has:
// "none", the "table", or a "list" (`[[redirects]]` entries, or an `ignore` list in `[diff]`).

const AT_END = "Add to the end of the config";

// TOML reads every escape of JSON's, and forbids one more character.
const tomlString = text => JSON.stringify(text.toWellFormed?.() ?? text).replaceAll("\x7f", "\\u007f");
const targetOf = (loss, pick) => pick.typed ? tomlString(pick.typed) : candidateAt(loss, pick.to).toml;
const ruleOf = (loss, pick) => `${loss.toml} = ${targetOf(loss, pick)}`;

function rulesEdit(redirected, form) {
  if (form === "list") {
    const entry = loss => `\n[[redirects]]\nfrom = ${loss.toml}\nto = ${targetOf(loss, pickOf(loss))}\n`;
    return { where: AT_END, text: redirected.map(entry).join("") };
  }
  const lines = redirected.map(loss => `${ruleOf(loss, pickOf(loss))}\n`).join("");
  if (form === "table") return { where: "Add below the line [redirects]", text: lines };
  return { where: AT_END, text: `\n[redirects]\n${lines}` };
}

function ignoreEdit(removed, form) {
  const items = removed.map(loss => `  ${loss.toml},\n`).join("");
  if (form === "list") return { where: "Add in [diff], right after ignore = [", text: `\n${items}` };
  const list = `ignore = [\n${items}]\n`;
  if (form === "table") return { where: "Add below the line [diff]", text: list };
  return { where: AT_END, text: `\n[diff]\n${list}` };
}

// The pieces of text to paste, each with its place in the config.
function configEdits(rulesForm, ignoreForm) {
  const redirected = losses.filter(loss => stateOf(loss) === "redirected");
  const removed = losses.filter(loss => stateOf(loss) === "removed");
  const edits = [];
  if (redirected.length) edits.push(rulesEdit(redirected, rulesForm));
  if (removed.length) edits.push(ignoreEdit(removed, ignoreForm));
  if (edits.length === 2 && edits.every(edit => edit.where === AT_END)) {
    return [{ where: AT_END, text: edits[0].text + edits[1].text }];
  }
  return edits;
}
