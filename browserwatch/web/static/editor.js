// Joins the picker, the panels and the API into the page where a monitor is made or edited.

import { call, whileBusy } from "./api.js";
import { Draft } from "./draft.js";
import { drawLists, drawPreview, drawSuggestions, showSuggestionsNote } from "./panels.js";
import { Picker } from "./picker.js";

const TYPING_PAUSE_MILLISECONDS = 600;
const byId = (id) => document.getElementById(id);
const onClick = (id, job, problemBox) => byId(id).addEventListener("click", () => whileBusy(byId(id), job, problemBox));

const { settings: given, owner, name, fromFile } = byId("editor").dataset;
const base = owner ? { owner, name } : undefined;
const draft = new Draft(JSON.parse(given));
const receivers = [...byId("notify").querySelectorAll("input")];
const picker = new Picker((node, mode) => {
  if (mode === "track") draft.toggleValue(node);
  else draft.toggleNode(node);
  edited(true);
});
let typing;
let selectedText = "";
let yamlIsEdited = false;

// One rendering at a time: a new one cancels the one under way, and fetches a picture if that one was going to.
let rendering = null;

async function render(wanted) {
  clearTimeout(typing);
  if (!draft.others.url) return;
  const kind = rendering?.kind === "picture" ? "picture" : wanted;
  rendering?.stop.abort();
  const stop = new AbortController();
  rendering = { kind, stop };
  showReading(true);
  if (kind === "picture") picker.showNote("Loading the page…", true);
  const answer = await call("POST", `/drafts/${kind}`, { settings: draft.settings, base }, stop.signal).catch((error) => ({ error }));
  if (stop.signal.aborted) return;
  rendering = null;
  if (answer.jpeg) picker.show(answer);
  else if (kind === "picture") picker.showNote(answer.error.message);
  // What has no picture, such as JSON or a PDF, can still be read.
  if (kind === "picture" && answer.error?.reason === "unsupported") return render("preview");
  drawMarks();
  drawPreview(answer);
  showReading(false);
}

function showReading(isReading) {
  byId("preview").classList.toggle("stale", isReading);
  byId("preview-state").textContent = isReading ? "Reading the page…" : "Up to date";
  select("");
}

function drawMarks() {
  picker.mark((node) => draft.valueAt(node)?.name, (node) => draft.ruleAt(node));
}

function edited(redraw = false) {
  if (redraw) drawLists(draft, edited);
  drawMarks();
  drawYaml();
  if (rendering?.kind === "preview") rendering.stop.abort();
  if (draft.others.url) showReading(true);
  clearTimeout(typing);
  typing = setTimeout(() => render("preview"), redraw ? 0 : TYPING_PAUSE_MILLISECONDS);
}

function drawAll() {
  const { url, title, every, cron, notify } = draft.others;
  byId("url").value = url ?? "";
  byId("title").value = title ?? "";
  byId("every").value = cron ?? every ?? "";
  for (const box of receivers) box.checked = notify == null || [notify].flat().includes(box.value);
  drawLists(draft, edited);
}

function applyAddress() {
  const typed = byId("url").value.trim();
  draft.others.url = byId("url").value = !typed || typed.includes("://") || typed.startsWith("{{") ? typed : `https://${typed}`;
}

async function drawYaml() {
  if (!byId("advanced").open || yamlIsEdited) return;
  const answer = await call("POST", "/drafts/yaml", { settings: draft.settings }).catch(() => null);
  if (answer && !yamlIsEdited) byId("yaml").value = answer.yaml;
}

async function applyYaml() {
  if (!yamlIsEdited) return;
  draft.load((await call("POST", "/drafts/settings", { yaml: byId("yaml").value })).settings);
  yamlIsEdited = false;
  drawAll();
}

function select(text) {
  selectedText = text.replace(/\s+/g, " ").trim();
  byId("ignore").disabled = !selectedText;
}

function addRule(rule) {
  draft.addRule(rule);
  edited(true);
}

async function save() {
  await applyYaml();
  applyAddress();
  const { settings } = draft;
  if (fromFile) {
    byId("pasted").textContent = (await call("POST", "/drafts/yaml", { settings, name })).yaml;
    return byId("paste").showModal();
  }
  const saved = await call(base ? "PUT" : "POST", base ? `/monitors/${owner}/${name}` : "/monitors", { settings });
  location.assign(`${document.documentElement.dataset.home}monitors/${saved.owner}/${saved.name}`);
}

async function findNoise() {
  showSuggestionsNote("Loading the page a few times, to see what moves by itself…");
  const asked = { settings: draft.settings, base };
  const found = await call("POST", "/drafts/noise", asked).catch((error) => ({ error }));
  if (found.suggestions?.length || found.left?.length) drawSuggestions(found, addRule);
  else showSuggestionsNote(found.error?.message ?? "Nothing that you watch moved.");
}

byId("address").addEventListener("submit", (event) => {
  event.preventDefault();
  applyAddress();
  drawYaml();
  render("picture");
});
byId("title").addEventListener("input", ({ target }) => {
  draft.others.title = target.value.trim() || undefined;
  drawYaml();
});
byId("every").addEventListener("input", ({ target }) => {
  const typed = target.value.trim() || undefined;
  const isCron = typed?.split(/\s+/).length === 5;
  Object.assign(draft.others, { every: isCron ? undefined : typed, cron: isCron ? typed : undefined });
  drawYaml();
});
byId("notify").addEventListener("input", () => {
  const chosen = receivers.filter((box) => box.checked).map((box) => box.value);
  draft.others.notify = chosen.length < receivers.length ? chosen : undefined;
  drawYaml();
});
for (const kind of ["select", "keyup", "pointerup"]) {
  byId("preview").addEventListener(kind, ({ target }) => select(target.value?.slice(target.selectionStart, target.selectionEnd) ?? ""));
}
byId("advanced").addEventListener("toggle", drawYaml);
byId("yaml").addEventListener("input", () => (yamlIsEdited = true));
// Edited YAML is applied on leaving the field. Applied later, it would undo what was picked in between.
byId("yaml").addEventListener("change", () => byId("apply-yaml").click());

onClick("ignore", () => addRule({ kind: "text", text: selectedText }));
onClick("find-noise", findNoise);
onClick("save", save, byId("save-problem"));
onClick("apply-yaml", async () => {
  await applyYaml();
  render("picture");
}, byId("yaml-problem"));
onClick("add-value", () => {
  draft.addValue("value", {});
  edited(true);
  byId("value-list").lastChild.querySelector("[data-part=select]").focus();
});
onClick("add-rule", () => {
  draft.addRule({ kind: "selector", text: "" });
  drawLists(draft, edited);
  byId("rule-list").lastChild.querySelector("input").focus();
});

drawAll();
applyAddress();
render("picture");
