// The errors' page. errors_page.py says what `data` holds.
// The address keeps the label, the search, and the sentence at the top of the window:
// #label=obl&search=dog&sentence=151, where a sentence goes by its number in the gold file.

const AT_A_TIME = 25;  // so that a large test set opens at once
const PRINTED_WIDTH = 900;  // pixels: rows of this width can still be read once they shrink to the paper

const sentences = data.sentences.map((sentence, index) => ({ ...sentence, number: index + 1 }));
const drawn = sentences.filter((sentence) => sentence.trees);
const withErrors = sentences.filter((sentence) => sentence.wrong.length > 0);

let label = "";  // the one that is chosen, or "" for any
let search = "";
let listed = [];  // the sentences that the label and the search select, in order
let firstShown = 0;  // the index in `listed` of the first section
let rowWidth = 0;

const sections = () => [...$("sentences").children];
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

// Choosing sentences

// The labels by which a wrong word can be found: its gold one and its predicted one.
function labelsOf({ trees }, node) {
  const labels = [trees.gold.labels[node - 1], trees.predicted.labels[node - 1]];
  return [...new Set(labels)].filter((each) => each !== "");
}

// The wrong words that have the chosen label.
function chosenErrors(sentence) {
  if (!label) {
    return sentence.wrong;
  }
  return sentence.trees ? sentence.wrong.filter((node) => labelsOf(sentence, node).includes(label)) : [];
}

function folded(text) {
  return text.normalize("NFC").toLowerCase();
}

// How well the sentence answers the search: 0 if not at all.
function closeness(sentence) {
  const wanted = folded(search);
  // The text may lack a word of a multiword token, such as the `de` of `du`.
  const words = sentence.trees ? sentence.trees.words : sentence.hiddenWords;
  const text = folded(`${sentence.text} ${words.join(" ")}`);
  if (folded(sentence.id) === wanted) {
    return 4;
  }
  if (text.includes(wanted)) {
    const isWholeWord = text.split(/[\s\p{P}]+/u).includes(wanted);
    return isWholeWord ? 3 : 2;
  }
  return folded(sentence.id).includes(wanted) ? 1 : 0;
}

function chooseSentences() {
  for (const sentence of sentences) {
    sentence.closeness = search ? closeness(sentence) : 0;
  }
  const candidates = search ? sentences.filter((sentence) => sentence.closeness > 0) : drawn;
  listed = candidates.filter((sentence) => !label || chosenErrors(sentence).length > 0);
  listed.sort((a, b) => b.closeness - a.closeness
    || chosenErrors(b).length - chosenErrors(a).length
    || b.wrong.length - a.wrong.length);
  $("count").textContent = search ? searchSummary(candidates) : errorsSummary();
}

function errorsSummary() {
  const all = counted(sentences.length, "sentence");
  if (!label) {
    return `There are errors in ${figure(withErrors.length)} of ${all}.`;
  }
  const among = drawn.length < withErrors.length ? `the ${counted(drawn.length, "worst sentence")}` : all;
  return `There are errors with the label ${label} in ${figure(listed.length)} of ${among}, `
    + "where those words are framed, and the other wrong arcs are dashed.";
}

function searchSummary(found) {
  if (found.length === 0) {
    return `No sentence has “${search}” in its id or its text.`;
  }
  const opening = `“${search}” is in the text or the id of ${counted(found.length, "sentence")}`;
  if (label) {
    return `${opening}, ${figure(listed.length)} of them shown to have errors with the label ${label}.`;
  }
  const wrong = found.filter((sentence) => sentence.wrong.length > 0);
  return `${opening}, ${wrong.length ? figure(wrong.length) : "none"} of them with errors.`;
}

// Showing one sentence

function section(sentence) {
  const text = element("p", "text", sentence.text);
  text.dir = "auto";
  const made = element("section", "", heading(sentence), text);
  made.dataset.number = sentence.number;
  if (sentence.trees) {
    made.append(errorList(sentence), element("div", "tree", ...pictures(sentence)));
  } else if (sentence.wrong.length > 0) {
    made.append(element("p", "", `It is not among the ${figure(drawn.length)} worst, so it is not drawn.`));
  }
  return made;
}

function heading(sentence) {
  const link = element("a", "", sentence.id);
  link.href = addressOf(sentence.number);
  const wrong = sentence.wrong.length;
  const count = wrong ? `${wrong} of ${counted(sentence.scored, "scored arc")} wrong` : "No errors";
  const place = element("span", "place", `${data.goldFile}:${sentence.line}`);
  return element("h2", "", element("b", "", count), " in sentence ", link, " ", place);
}

function errorList(sentence) {
  const lines = chosenErrors(sentence).map((node) => element("li", "", ...told(sentence.trees, node)));
  const title = label ? `The errors with the label ${label}` : "The errors, a line each";
  const made = element("details", "", element("summary", "", title), element("ul", "", ...lines));
  made.open = Boolean(label);
  return made;
}

// One error as a sentence: “dog” (word 3) should be obj of “saw” (2), but is obl of “ran” (5).
function told(trees, node) {
  function arc({ heads, labels }) {
    const head = heads[node - 1];
    if (head === NO_HEAD) {
      return ["cut differently in the prediction, or its head is"];
    }
    const headWord = head === 0 ? ["ROOT"] : [quoted(trees.words[head - 1]), ` (${head})`];
    return [`${labels[node - 1] || "a dependent"} of `, ...headWord];
  }
  const word = element("span", kindOfError(trees, node), quoted(trees.words[node - 1]));
  return [word, ` (word ${node}) should be `, ...arc(trees.gold), ", but is ", ...arc(trees.predicted), "."];
}

function kindOfError({ gold, predicted }, node) {
  return gold.heads[node - 1] === predicted.heads[node - 1] ? "wrong-label" : "wrong-head";
}

function pictures(sentence) {
  const chosen = chosenErrors(sentence);
  function classOf(node) {
    if (chosen.includes(node)) {
      return kindOfError(sentence.trees, node) + (label ? " chosen" : "");
    }
    return sentence.wrong.includes(node) ? "other-error" : "";
  }
  return twoTrees(sentence.trees, rowWidth, classOf);
}

// Showing the list

// Adds sections at either end, until all of listed[from] to listed[to - 1] are there.
function showAtLeast(from, to) {
  const earlier = listed.slice(Math.max(from, 0), firstShown);
  const later = listed.slice(firstShown + sections().length, to);
  $("sentences").prepend(...earlier.map(section));
  $("sentences").append(...later.map(section));
  firstShown -= earlier.length;

  const shown = sections().length;
  $("earlier").hidden = firstShown === 0;
  $("more").hidden = firstShown + shown === listed.length;
  $("all").hidden = shown === listed.length;
  $("all").textContent = `Show all ${figure(listed.length)}`;
  $("shown").textContent = listed.length > 1 ? whatIsShown(shown) : "";
}

function whatIsShown(shown) {
  const order = search ? "the closest matches first" : "worst first";
  if (shown === listed.length) {
    return `Showing all ${figure(shown)}, ${order}.`;
  }
  const start = firstShown > 0 ? `, from number ${figure(firstShown + 1)}` : "";
  return `Showing ${figure(shown)} of ${figure(listed.length)}, ${order}${start}.`;
}

// Those before `index` are left to a button, since drawing thousands of trees takes long.
function showFrom(index) {
  firstShown = index;
  $("sentences").replaceChildren();
  showAtLeast(index, index + AT_A_TIME);
}

function showEarlier() {
  const [first] = sections();
  showAtLeast(firstShown - AT_A_TIME, firstShown);
  first.scrollIntoView({ block: "end" });
}

function redraw(width) {
  if (width === rowWidth) {
    return;
  }
  rowWidth = width;
  sections().forEach((each, index) => {
    each.querySelector(".tree")?.replaceChildren(...pictures(listed[firstShown + index]));
  });
}

function fitToWindow() {
  const top = sectionAtTheTop();
  if ($("sentences").clientWidth !== rowWidth) {
    redraw($("sentences").clientWidth);
    top?.scrollIntoView();
  }
}

// The address

function addressOf(number) {
  const given = Object.entries({ label, search, sentence: number }).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

// The section that reaches across the top of the window, or else the one just below.
// There is none at the head of the whole list.
function sectionAtTheTop() {
  if (firstShown === 0 && $("sentences").getBoundingClientRect().top > 1) {
    return undefined;
  }
  return sections().find((each) => each.getBoundingClientRect().bottom > 1) ?? sections().at(-1);
}

function updateAddress() {
  const address = addressOf(sectionAtTheTop()?.dataset.number);
  if (address !== (location.hash || "#")) {
    history.replaceState(null, "", address);
  }
}

function showAddress() {
  const asked = addressParameters();
  const notices = [];
  $("label").value = asked.get("label") ?? "";
  if ($("label").selectedIndex < 0) {
    notices.push(`No error here has the label “${asked.get("label")}”, so errors with any label are shown.`);
    $("label").value = "";
  }
  $("search").value = asked.get("search") ?? "";
  readControls();
  chooseSentences();

  const index = listed.findIndex((sentence) => String(sentence.number) === asked.get("sentence"));
  if (asked.has("sentence") && index < 0) {
    notices.push(`The address names sentence ${asked.get("sentence")}, which is not in this list.`);
  }
  $("notice").textContent = notices.join(" ");
  showFrom(Math.max(index, 0));
  if (index >= 0) {
    sections()[0].scrollIntoView();
  } else {
    scrollTo(0, 0);
  }
}

// The controls

function readControls() {
  label = $("label").value;
  search = $("search").value.trim();
}

function labelOptions() {
  const counts = new Map();
  for (const sentence of drawn) {
    for (const each of sentence.wrong.flatMap((node) => labelsOf(sentence, node))) {
      counts.set(each, (counts.get(each) ?? 0) + 1);
    }
  }
  const commonestFirst = [...counts].sort(([, a], [, b]) => b - a);
  return commonestFirst.map(([each, count]) => new Option(`${each} (${figure(count)})`, each));
}

function writeIntroduction() {
  document.title = data.heading;
  $("heading").textContent = data.heading;
  $("rules").textContent = data.rules;
  if (!data.isLabelled) {
    $("rules").append(" One of the files has no labels, so only a wrong head is an error.");
    document.querySelector(".labelled").remove();
  }
  if (drawn.length < withErrors.length) {
    $("limit").textContent = `To stay small, this page draws only the ${figure(drawn.length)} worst of the `
      + `${figure(withErrors.length)} sentences with errors. A search finds the others too.`;
  }
  $("label").append(new Option("any", ""), ...labelOptions());
}

$("label").onchange = () => {
  readControls();
  location.hash = addressOf();  // a new entry in the history, so that Back undoes the choice
};
$("search").oninput = () => {
  readControls();
  $("notice").textContent = "";
  chooseSentences();
  showFrom(0);
  updateAddress();
};
$("earlier").onclick = showEarlier;
$("more").onclick = () => showAtLeast(firstShown, firstShown + sections().length + AT_A_TIME);
$("all").onclick = () => showAtLeast(0, listed.length);
addEventListener("hashchange", showAddress);
addEventListener("scroll", updateAddress);
addEventListener("resize", fitToWindow);
addEventListener("beforeprint", () => redraw(PRINTED_WIDTH));
addEventListener("afterprint", fitToWindow);

history.scrollRestoration = "manual";  // the address says where to be
writeIntroduction();
fitToWindow();
showAddress();
