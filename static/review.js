// The review screen's keyboard and its unsent answer. Any control with data-key is worked by that key.
"use strict";

// A case takes no decision in its first moments, and each early try starts them again: nobody has read it yet.
const SETTLING_MS = 450;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const form = () => one("#answer");
const heads = () => all("#answer .candidate");
const paperList = (head) => one(".chosen-papers", head);
const chosenPapers = (head) => JSON.parse(paperList(head).value || "[]");

let shownAt = Infinity;
let sending = false;
let current = 0;

// Answers

function answerOf(head) {
  return one("input.answer:checked", head)?.value ?? (paperList(head).value ? "some" : "no");
}

function setAnswer(head, answer, papers = []) {
  for (const box of all("input.answer", head)) box.checked = box.value === answer;
  paperList(head).value = answer === "some" && papers.length ? JSON.stringify(papers) : "";
}

function draw() {
  heads().forEach((head, place) => {
    const answer = answerOf(head);
    const papers = new Set(chosenPapers(head));
    for (const cell of all(`[data-column="${place}"]`)) {
      cell.dataset.answer = answer;
      cell.classList.toggle("current", place === current);
    }
    one("input.answer", head).indeterminate = answer === "some";
    one(".some output", head).value = papers.size;
    for (const box of all(`[data-column="${place}"] input[data-papers]`)) {
      box.checked = answer === "yes" || JSON.parse(box.dataset.papers).every((id) => papers.has(id));
    }
  });
}

function changed() {
  one("#hint").hidden = one("#early").hidden = true;
  draw();
  keepDraft();
}

function moveTo(place) {
  if (!heads()[place]) return;
  current = place;
  heads()[place].scrollIntoView({ block: "nearest", inline: "nearest" });
  draw();
}

function toggle(place, answer) {
  const head = heads()[place];
  if (!head) return;
  setAnswer(head, answerOf(head) === answer ? "no" : answer);
  moveTo(place);
  changed();
}

function choosePapers(place, boxes) {
  const ticked = boxes.filter((box) => box.checked);
  const papers = ticked.flatMap((box) => (box.dataset.papers ? JSON.parse(box.dataset.papers) : box.value));
  setAnswer(heads()[place], ticked.length === boxes.length ? "yes" : "some", papers);
  current = place;
  changed();
}

function nextGroup() {
  const groups = all(`[data-column="${current}"] input[data-papers]`);
  if (!groups.length) return;
  const next = answerOf(heads()[current]) === "some" ? groups.findIndex((box) => box.checked) + 1 : 0;
  groups.forEach((box, place) => (box.checked = place === next));
  choosePapers(current, groups);
}

// The draft outlives a reload, a search and a login. It is this tab's and this curator's alone.

const draftKey = () => `draft:${form().dataset.curator}:${form().dataset.case}`;

function keepDraft(outcome = null) {
  const answers = heads().map((head) => [head.dataset.profile, [answerOf(head), chosenPapers(head)]]);
  const [note, version, purpose] = ["note", "version", "purpose"].map((name) => form().elements[name].value);
  sessionStorage[draftKey()] = JSON.stringify({ answers, note, version, purpose, outcome });
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage[draftKey()] ?? "null");
  const { note, version, purpose } = form().elements;
  // A draft made in sight of the machine's answer holds that answer, so it never comes back on a blind screen.
  if (!draft?.outcome && (draft?.version !== version.value || draft.purpose !== purpose.value)) return;
  const answers = new Map(draft.answers);
  for (const head of heads()) {
    if (answers.has(head.dataset.profile)) setAnswer(head, ...answers.get(head.dataset.profile));
  }
  note.value = draft.note;
  if (draft.outcome) {
    // It was sent and turned away at the login. It goes again as it was, so a change since then is still noticed.
    [version.value, purpose.value] = [draft.version, draft.purpose];
    shownAt = -Infinity;
    form().requestSubmit(one(`button[value="${draft.outcome}"]`));
  }
}

// A case arrives

function begin() {
  if ("begun" in one("#case").dataset) return;
  one("#case").dataset.begun = "";
  one("#case").focus({ preventScroll: true });
  shownAt = performance.now();
  if (!form()) return;
  restoreDraft();
  current = 0;
  draw();
  moveTo(heads().findIndex((head) => head.dataset.profile === form().dataset.added));
}

function unread() {
  if (sending) return true;
  const early = performance.now() - shownAt < SETTLING_MS;
  if (early) shownAt = performance.now();
  return early;
}

document.addEventListener("htmx:load", begin);

document.addEventListener(
  "submit",
  (event) => {
    if (!event.target.matches("[data-decides]")) return;
    const outcome = event.submitter?.name === "insist" ? "chosen" : event.submitter?.value;
    const nothingChosen = outcome === "chosen" && heads().every((head) => answerOf(head) === "no");
    const early = unread();
    if (early || nothingChosen) {
      event.preventDefault();
      event.stopPropagation();
      if (form() && !sending) [one("#early").hidden, one("#hint").hidden] = [!early, early];
    } else if (event.target === form()) {
      keepDraft();
      form().dataset.outcome = outcome;
    }
  },
  true,
);

document.addEventListener("htmx:beforeSend", ({ detail }) => (sending ||= detail.target.id === "case"));

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.elt === form() && detail.xhr.getResponseHeader("Lead-Answered")) sessionStorage.removeItem(draftKey());
});

document.addEventListener("htmx:afterRequest", ({ detail }) => (sending &&= detail.target.id !== "case"));

document.addEventListener("lead:loggedOut", ({ detail }) => {
  if (detail.elt === form()) keepDraft(form().dataset.outcome);
});

// Dialogs

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  // Out of the search box, so that a digit takes a result.
  const asked = detail.requestConfig?.triggeringEvent?.type === "submit";
  if (detail.target.id === "hits" && asked && one("#hits button")) detail.target.focus();
  if (detail.target.id !== "papers") return;
  current = Number(detail.requestConfig.elt.closest("[data-column]").dataset.column);
  const head = heads()[current];
  const chosen = new Set(chosenPapers(head));
  for (const box of all("#papers input.paper")) box.checked = answerOf(head) === "yes" || chosen.has(box.value);
  drawGroups();
  detail.target.showModal();
});

const listed = (group) => all("label:not([hidden]) input.paper", group);

function drawGroups() {
  one("#ticked").value = all("#papers input.paper:checked").length;
  for (const group of all("#papers section")) {
    const boxes = listed(group);
    one("output", group).value = boxes.length;
    one("input.group", group).checked = boxes.length && boxes.every((box) => box.checked);
  }
}

document.addEventListener("close", () => one("#case")?.focus({ preventScroll: true }), true);

document.addEventListener("click", ({ target, detail: clicks }) => {
  const column = target.closest("[data-column]");
  if (column) {
    current = Number(column.dataset.column);
    if (column.matches("button")) toggle(current, "yes");
    // Or Enter would press the button again, where the curator means to save.
    if (column.matches("button") && clicks) one("#case").focus();
    draw();
  }
  const opener = target.closest("[data-opens]");
  if (opener) {
    one(opener.dataset.opens).showModal();
    one(`${opener.dataset.opens} input[type=search]`)?.select();
    one(opener.dataset.opens).dispatchEvent(new Event("opened"));
  }
  if (target.closest("[data-closes]") || target.matches("dialog")) target.closest("dialog").close();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("input.answer")) {
    setAnswer(target.closest(".candidate"), target.checked ? target.value : "no");
    changed();
  } else if (target.matches("input[data-papers]")) {
    const cell = target.closest("[data-column]");
    choosePapers(Number(cell.dataset.column), all("input[data-papers]", cell));
  } else if (target.matches("#papers input[type=checkbox]")) {
    if (target.matches(".group")) {
      for (const box of listed(target.closest("section"))) box.checked = target.checked;
    }
    drawGroups();
    choosePapers(current, all("#papers input.paper"));
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.name === "note") keepDraft();
  if (!target.matches("#papers input[type=search]")) return;
  const wanted = target.value.trim().toLowerCase();
  for (const box of all("#papers input.paper")) {
    const row = box.closest("label");
    row.hidden = !row.textContent.toLowerCase().includes(wanted);
  }
  drawGroups();
});

// Keys

const COLUMN_KEYS = {
  " ": () => toggle(current, "yes"),
  m: () => toggle(current, "mixed"),
  d: () => toggle(current, "unsure"),
  g: nextGroup,
  p: () => one(`[data-column="${current}"] .all-papers`)?.click(),
  arrowleft: () => moveTo(current - 1),
  arrowright: () => moveTo(current + 1),
  arrowup: () => one(".sheet")?.scrollBy(0, -80),
  arrowdown: () => one(".sheet")?.scrollBy(0, 80),
};

function enter(input) {
  input.focus();
  if (input.type === "search") input.select();
}

function actionFor(key, dialog) {
  const control = all("[data-key]", dialog ?? document).find(
    (found) => found.dataset.key === key && found.closest("dialog") === dialog,
  );
  if (control) return () => (control.matches("input[type=search], input[type=text]") ? enter(control) : control.click());
  if (dialog || !form()) return null;
  return /^[1-9]$/.test(key) ? () => toggle(key - 1, "yes") : COLUMN_KEYS[key];
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { target } = event;
  const key = event.key.toLowerCase();
  const activates = key === "enter" || key === " ";
  if (target.matches("input[type=text], input[type=search], textarea, select")) {
    if (target.name === "note" ? key === "enter" || key === "escape" : key === "escape" && !target.closest("dialog")) {
      event.preventDefault();
      one("#case").focus();
    } else if (key === "escape") {
      target.closest("dialog")?.close(); // A search box would only empty itself.
    } else if (target.closest("#papers") && (key === "enter" || key === "arrowdown")) {
      one(".papers").focus();
    } else if (target.closest("#search") && key === "arrowdown") {
      one("#hits").focus();
    }
    return;
  }
  if (event.repeat && !key.startsWith("arrow")) {
    if (activates || key.length === 1) event.preventDefault();
    return;
  }
  if (activates && target.matches(key === " " ? "button, input, summary" : "a, button, summary")) return;
  const action = actionFor(key, one("dialog[open]"));
  if (!action) return;
  event.preventDefault();
  if (!sending && "begun" in one("#case").dataset) action();
});
