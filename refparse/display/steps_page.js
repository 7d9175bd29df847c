// The steps' page. `runs` has one parse for each β, and explanation.py says what a run holds.
// The address keeps the step and β: #step=7&beta=0.5.

const { system, formula, reading, beta, words, pictures, runs } = data;
const nodes = ["ROOT", ...words];
const modelsRun = runs.find((each) => each.beta === beta);  // the one that the page opens with

const SMALLEST_SCALE = 0.7;  // of a tall tree; below this its labels could not be read
const MARGIN = 8;  // pixels above the arc that is being built
const PIECE = { width: 1100, overlap: 100 };  // of a wide tree in print, in pixels

let run;
let at;  // the step that is shown, from 0; one past the last is the finished tree

const inTree = (selector) => [...$("tree").querySelectorAll(selector)];
const moveOf = (option) => option.action.split(" ")[0];
const takenAt = (step) => step.options.find((option) => option.is_taken);
const isOverruled = (step) => !takenAt(step).is_greedy;

// The word that gets its head in this step, if any does.
function attachedAt(step) {
  const move = moveOf(takenAt(step));
  if (move === "left-arc") {
    return step.stack.at(-1);
  }
  return move === "right-arc" ? step.front : undefined;
}

function figure(value) {
  if (value === null) {
    return "–";
  }
  return value.toFixed(3).replace("Infinity", "∞").replace("-0.000", "0.000");
}

// Showing a run

function showRun(chosen, stepNumber) {
  run = chosen;
  $("tree").innerHTML = pictures[run.picture];
  const end = element("button", "", "end");
  $("steps").replaceChildren(...run.steps.map(stepButton), end);
  [...$("steps").children].forEach((button, number) => {
    button.onclick = () => showStep(number);
  });
  if (formula) {
    $("beta").value = runs.indexOf(run);
    $("beta").ariaValueText = run.beta;
    $("beta-value").textContent = run.beta;
    showChanges(modelsRun);
  }
  showStep(stepNumber);
}

function stepButton(step, number) {
  if (isOverruled(step)) {
    return element("button", "overruled", `${number + 1}!`);
  }
  return element("button", "", `${number + 1}`);
}

// Marks and lists the arcs in which this run differs from another.
function showChanges(before) {
  function differs(node) {
    return run.heads[node - 1] !== before.heads[node - 1] || run.labels[node - 1] !== before.labels[node - 1];
  }
  function arc({ heads, labels }, node) {
    return [`${labels[node - 1]} of `, quoted(nodes[heads[node - 1]])];
  }
  function line(node) {
    return element("li", "changed", quoted(nodes[node]), " is ", ...arc(run, node), ", and was ", ...arc(before, node));
  }
  const changed = words.map((_, index) => index + 1).filter(differs);
  mark(".arc", "changed", differs);
  $("changes").replaceChildren(...changed.map(line));
  $("change-count").textContent = run === before
    ? "Move β to see which arcs change."
    : `From β = ${before.beta} to ${run.beta}, ${changed.length || "none"} of the ${words.length} arcs changed.`;
}

// Gives the class to those of the tree's words or arcs whose node passes the test, and takes it from the rest.
function mark(selector, className, test) {
  for (const each of inTree(selector)) {
    each.classList.toggle(className, test(Number(each.dataset.node)));
  }
}

// Showing a step

function showStep(number) {
  at = Math.max(0, Math.min(number, run.steps.length));
  const step = run.steps[at];  // undefined at the end
  $("notice").textContent = "";
  markTree(step);
  for (const part of document.querySelectorAll(".step")) {
    part.hidden = !step;
  }
  if (step) {
    $("stack").replaceChildren(...step.stack.map((node) => element("bdi", "", nodes[node])));
    $("buffer").replaceChildren(...nodes.slice(step.front).map((word) => element("bdi", "", word)));
    $("options").replaceChildren(...step.options.map(optionRow));
  }
  $("verdict").textContent = step ? `Step ${at + 1}: ${verdict(step)}` : summary();
  [...$("steps").children].forEach((button, index) => {
    button.ariaCurrent = index === at;
  });
  centre($("steps"), $("steps").children[at]);
  bringDecisionIntoView();

  const stepPart = `#step=${step ? at + 1 : "end"}`;
  history.replaceState(null, "", formula ? `${stepPart}&beta=${run.beta}` : stepPart);
}

function markTree(step) {
  const [attachedNow, ...attachedLater] = run.steps.slice(at).map(attachedAt);
  mark(".arc", "next", (node) => node === attachedNow);
  mark(".arc", "waiting", (node) => attachedLater.includes(node));

  const stack = step ? step.stack : [];
  const front = step ? step.front : 0;
  const deciding = step ? [stack.at(-1), front] : [];
  mark(".word", "stacked", (node) => stack.includes(node));
  mark(".word", "popped", (node) => node < front && !stack.includes(node));
  mark(".word", "deciding", (node) => deciding.includes(node));
}

function optionRow({ action, probability, reward, mixed, is_taken, is_greedy }) {
  let className = "";
  let note = "";
  if (is_taken) {
    className = "taken";
    note = "(taken)";
  } else if (is_greedy) {
    className = "overruled";
    note = "(greedy, overruled)";
  }
  const name = element("td", "", `${action} `, element("small", "", note));
  const values = formula ? [probability, reward, mixed] : [probability];
  return element("tr", className, name, ...values.map((value) => element("td", "", figure(value))));
}

// Keeping the decision in view

function bringDecisionIntoView() {
  const [arc] = inTree(".arc.next");
  const deciding = inTree(".deciding");
  makeRoomFor(arc);
  if (deciding.length > 0) {
    centre($("tree"), ...deciding);
  }
  $("tree").scrollTop = $("tree").scrollHeight;  // the words are at the bottom
  placeLabels(arc);
}

// If the arc is too tall for the pane, the tree shrinks a little, and then the pane grows.
function makeRoomFor(arc) {
  const [tree] = inTree("svg");
  const whole = tree.viewBox.baseVal;
  const pane = $("tree");
  tree.style.width = "";
  pane.style.setProperty("--needed", at < run.steps.length ? "0px" : `${2 * whole.height}px`);
  if (!arc) {
    return;
  }
  const needed = whole.y + whole.height - arc.getBBox().y + MARGIN;
  if (needed > pane.clientHeight && whole.height > pane.clientHeight) {
    const scale = Math.max(SMALLEST_SCALE, pane.clientHeight / needed);
    const scrollBar = pane.offsetHeight - pane.clientHeight;
    tree.style.width = `${scale * whole.width}px`;
    pane.style.setProperty("--needed", `${scale * needed + scrollBar}px`);
  }
}

// Centres both parts in the pane, or shows the right one where they are too far apart.
function centre(pane, left, right = left) {
  const view = pane.getBoundingClientRect();
  const from = left.getBoundingClientRect().left;
  const to = right.getBoundingClientRect().right;
  const toCentreBoth = (from + to) / 2 - (view.left + view.right) / 2;
  const toShowTheRight = to - view.right + 40;
  pane.scrollLeft += Math.max(toCentreBoth, toShowTheRight);
}

// A label stands at the middle of its arc. This arc's moves to the middle of the part that is in view.
function placeLabels(arc) {
  for (const label of inTree(".arc text[dx]")) {
    label.removeAttribute("dx");
  }
  if (!arc) {
    return;
  }
  const view = $("tree").getBoundingClientRect();
  const line = arc.querySelector("path").getBoundingClientRect();
  const hiddenOnTheLeft = Math.max(0, view.left - line.left);
  const scale = arc.getScreenCTM().a;
  arc.querySelector("text").setAttribute("dx", hiddenOnTheLeft / 2 / scale);
}

// Saying why an action was taken

function against(ours, theirs) {
  return `${figure(ours)} against ${figure(theirs)}`;
}

function verdict(step) {
  const taken = takenAt(step);
  if (!formula) {
    return `${taken.action} is the likeliest action.`;
  }
  const greedy = step.options.find((option) => option.is_greedy);
  // Each move competes with its best label. A greedy action that lost by its label has no mixed score.
  const competing = step.options.filter((option) => option.mixed !== null);
  competing.sort((a, b) => b.mixed - a.mixed);

  if (taken === greedy) {
    const runnerUp = competing.find((option) => option !== taken);
    const reason = runnerUp ? contest(taken, runnerUp) : "No other move is legal.";
    return `the greedy choice, ${taken.action}, stands. ${reason}`;
  }
  const parts = [`${taken.action} overrules the greedy choice, ${greedy.action}.`];
  const withGreedysMove = competing.find((option) => moveOf(option) === moveOf(greedy));
  if (!withGreedysMove) {
    return `${parts[0]} No tree can be reached after that.`;
  }
  if (withGreedysMove !== taken) {
    parts.push(contest(taken, withGreedysMove));
  }
  if (withGreedysMove !== greedy) {
    parts.push(contestOfLabels(withGreedysMove, greedy));
  }
  return parts.join(" ");
}

function contest(taken, rival) {
  if (rival.reward === -Infinity) {
    return `No tree can be reached after ${rival.action}.`;
  }
  const isLikelier = taken.probability >= rival.probability;
  const gain = Number(figure(taken.reward)) - Number(figure(rival.reward));  // as the reader sees them
  let tree = "as good a tree";
  if (gain > 0) {
    tree = "a better tree";
  } else if (gain < 0) {
    tree = "a worse tree";
  }
  const likelihood = isLikelier ? "likelier" : "less likely";
  const conjunction = isLikelier && gain >= 0 ? "and" : "but";
  return `It is ${likelihood} than ${rival.action} (${against(taken.probability, rival.probability)}), `
    + `${conjunction} it leads to ${tree} (${against(taken.reward, rival.reward)}). `
    + `It wins on mixed score, ${against(taken.mixed, rival.mixed)}.`;
}

function contestOfLabels(winner, loser) {
  function score({ probability, reward }) {
    const logProbability = Math.log(probability || Number.MIN_VALUE);  // finite, so that β = 0 cancels it
    return run.beta * logProbability + (1 - run.beta) * reward;
  }
  return `Labels are chosen first, by β log p + (1 - β) R, and there ${winner.action} beats ${loser.action}, `
    + `${against(score(winner), score(loser))}.`;
}

function summary() {
  if (!formula) {
    return "The tree is complete.";
  }
  const overruled = run.steps.filter(isOverruled).length;
  return `The tree is complete. The greedy choice was overruled in ${overruled} of ${run.steps.length} steps.`;
}

// The address

function showAddress() {
  const asked = addressParameters();
  const notices = [];
  const chosen = runAskedFor(asked.get("beta"), notices);
  showRun(chosen, stepAskedFor(asked.get("step"), chosen, notices));
  $("notice").textContent = notices.join(" ");
}

// The run whose β is nearest. If that is not what the text asks for, a notice says so.
function runAskedFor(text, notices) {
  if (!text) {
    return modelsRun;
  }
  if (!formula) {
    notices.push(`The address gives a β, but ${system} has none.`);
    return modelsRun;
  }
  const wanted = Number(text);
  if (!(wanted >= 0 && wanted <= 1)) {
    notices.push(`The address asks for β = ${text}, which is not a number from 0 to 1. This is β = ${beta}.`);
    return modelsRun;
  }
  const distance = (each) => Math.abs(each.beta - wanted);
  const nearest = runs.toSorted((a, b) => distance(a) - distance(b))[0];
  if (nearest.beta !== wanted) {
    notices.push(`This page has no parse for β = ${text}. This is the nearest, β = ${nearest.beta}.`);
  }
  return nearest;
}

// The step's index. By default it is the first step that is overruled, or else the first of all.
function stepAskedFor(text, { steps }, notices) {
  const wanted = Number(text);
  if (text === "end") {
    return steps.length;
  }
  if (Number.isInteger(wanted) && wanted >= 1 && wanted <= steps.length) {
    return wanted - 1;
  }
  if (text) {
    notices.push(`The address asks for step ${text}, but this parse has steps 1 to ${steps.length}.`);
  }
  return Math.max(0, steps.findIndex(isOverruled));
}

// Printing

// A wide tree shrinks to fit the paper, so it is printed again in overlapping pieces that can be read.
function cutIntoPieces() {
  const [tree] = inTree("svg");
  const { y, width, height } = tree.viewBox.baseVal;
  $("pieces").replaceChildren();
  if (width <= PIECE.width + PIECE.overlap) {
    return;
  }
  for (let x = 0; x < width - PIECE.overlap; x += PIECE.width - PIECE.overlap) {
    const piece = tree.cloneNode(true);
    piece.style.width = "";
    piece.setAttribute("viewBox", `${x} ${y} ${PIECE.width} ${height}`);
    piece.setAttribute("width", PIECE.width);
    $("pieces").append(piece);
  }
}

// The controls

function writeIntroduction() {
  const sentence = words.join(" ");
  document.title = sentence;
  $("sentence").title = sentence;
  $("sentence").textContent = sentence;
  const choice = formula ? `the move with the best mixed score, ${formula}` : "the likeliest action";
  $("method").textContent = `${system}: each step takes ${choice}.`;
  if (reading === "log-sum") {
    $("reach").textContent = "all the trees (log Σ exp; at β = 0, the best one)";
  }
}

function stepByArrowKey(event) {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const isForOthers = event.target.id === "beta" || event.altKey || event.metaKey;  // the slider, or the browser
  if (direction && !isForOthers) {
    event.preventDefault();
    showStep(at + direction);
  }
}

$("beta").max = runs.length - 1;
$("beta").oninput = () => {
  const isAtTheEnd = at === run.steps.length;
  showRun(runs[$("beta").valueAsNumber], isAtTheEnd ? Infinity : at);
};
$("beta").onpointerup = () => $("beta").blur();  // gives the arrow keys back to the steps
$("previous").onclick = () => showStep(at - 1);
$("next").onclick = () => showStep(at + 1);
addEventListener("keydown", stepByArrowKey);
addEventListener("resize", bringDecisionIntoView);
addEventListener("beforeprint", cutIntoPieces);
addEventListener("hashchange", showAddress);

writeIntroduction();
if (!formula) {
  document.querySelectorAll(".reward").forEach((part) => part.remove());
}
showAddress();
