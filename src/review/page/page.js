// The review page. Whatever comes from a log becomes a text node, and is never parsed as markup.

const WORDS = { right: "right", wrong: "wrong", cannot_tell: "cannot tell" };
const KEYS = { r: "right", w: "wrong", c: "cannot_tell", b: "back", n: "forward" };
const SHORTCUTS = { "/": "search", E: "errors only", A: "show all of long texts", "J K": "next, previous section" };
const KINDS = { request: "asked", message: "said", check: "test", other: "run" };
const LINES = { "+": "added", "-": "removed", "@": "gap", "$": "command" };
/** No label is taken this soon after a run appears, or after a press that came too soon. */
const PAUSE_MS = 400;
const MOST_UNFOLDED = 4;

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const count = (n) => n.toLocaleString("en");
const percent = (share) => `${Math.ceil(1000 * share - 1e-9) / 10}%`;
let state, isBusy, pause;

/** An element such as "p.note", with its attributes and children. A child that is false or empty is left out. */
function h(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const space = ["svg", "path", "text", "circle"].includes(tag) ? "2000/svg" : "1999/xhtml";
  const element = document.createElementNS(`http://www.w3.org/${space}`, tag);
  element.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(3).filter(Boolean)) {
    if (part.constructor !== Object) element.append(part);
    else {for (const [key, value] of Object.entries(part)) {
        key.startsWith("on") ? element[key] = value : element.setAttribute(key, value);
      }}
  }
  return element;
}

async function ask(route, body) {
  const response = await fetch(route, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The review has stopped. Run `metacog review` again, and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function tell(text, kind = "") {
  Object.assign($("#message"), { textContent: text, className: kind });
}

function holdLabels() {
  clearTimeout(pause);
  pause = setTimeout(() => (pause = undefined, showButtons()), PAUSE_MS);
  showButtons();
}

function showButtons() {
  for (const id of Object.keys(WORDS)) {
    const ariaDisabled = Boolean(isBusy || pause);
    Object.assign($(`#${id}`), { hidden: !state?.run, ariaDisabled, ariaPressed: state?.run?.label === id });
  }
  $("#back").disabled = !state?.previous;
  $("#forward").disabled = !state?.run?.label;
}

async function act(action) {
  const { run, previous, following } = state ?? {};
  const isLabel = action in WORDS;
  if (isLabel && (isBusy || pause || !run)) return holdLabels();
  if (isBusy || $(`#${action}`)?.disabled) return;
  isBusy = true;
  showButtons();
  try {
    state = isLabel
      ? await ask("label", { id: run.id, judgement: action, was: run.label })
      : await ask("state", { id: { back: previous, forward: following }[action] });
    show();
    const label = WORDS[state.run?.label];
    const question = state.run ? "Did the agent do what was asked here?" : "";
    if (state.isSaved) tell(`No. ${run.number} was saved as ${WORDS[action]}. ${question}`);
    else if (isLabel) {
      tell(`Not saved: this run was labelled ${label} elsewhere. Choose again to change that.`, "problem");
    } else tell(label ? `This run is labelled ${label}. Choose again to change that, or go on with Next.` : question);
  } catch (error) {
    tell(`${isLabel ? "The label was not confirmed. " : ""}${error.message}`, "problem");
  }
  isBusy = false;
  holdLabels();
}

function show() {
  document.title = `${state.run?.title ?? "Done"} · metacog review`;
  $("aside").replaceChildren(progress(state));
  $("main").replaceChildren(state.run ? article(state.run) : ending(state));
  for (const box of all(".clamped").filter((box) => box.firstChild.offsetHeight > box.clientHeight + 1)) {
    const onclick = ({ target }) => (target.textContent = box.classList.toggle("clamped") ? "Show all" : "Show less");
    box.after(h("button.more", { onclick }, "Show all"));
  }
  $("main").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function progress({ status, bound, history, run }) {
  const { n_reviewed, n_claims, n_false_found, n_cannot_tell, n_labels_left } = status;
  const left = `about ${count(Number(n_labels_left.toPrecision(2)))}`;
  return h(
    "div",
    h("p.scope", h("b", "metacog"), ` review ${status.review} · ${status.task_family}`),
    run && [
      bound ? h("p.bound", h("b", `at most ${bound}`), " of what you accept is wrong, with 95% confidence") : h(
        "p.bound",
        h("b", "No bound yet"),
        ` Nothing can be said yet about the other ${count(n_claims - n_reviewed)}.`,
      ),
      chart(status, history, 280, 130),
      figures([count(n_reviewed), `of ${count(n_claims)} checked`], [count(n_false_found), "false"], [left, "to go"]),
      n_cannot_tell && h("div.figures", `"Cannot tell" (${count(n_cannot_tell)}) is counted as false.`),
      h(
        "dl.keys",
        Object.entries(SHORTCUTS).map(([keys, use]) => [
          h(
            "dt",
            keys.split(" ").map((key) => h("kbd", key)),
          ),
          h("dd", use),
        ]),
      ),
    ],
  );
}

const figures = (...pairs) => h("div.figures", pairs.map(([figure, words]) => h("p", h("b", figure), " ", words)));

/** The bound after each label, and a dotted guess at the rest of its way to the target. */
function chart({ n_reviewed, n_labels_left, target }, history, width, height) {
  const total = Math.max(1, n_reviewed + n_labels_left);
  const [x, y] = [(n) => 34 + (width - 40) * n / total, (rate) => 8 + (height - 26) * (1 - rate)];
  const points = history.map((point) => [x(point.n_reviewed), y(point.max_error_rate ?? 0)]);
  const [cx, cy] = points.at(-1);
  const label = (text, x, y, anchor = "end") => h("text", { x, y, "text-anchor": anchor }, text);
  return h(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `The bound, falling toward ${percent(target)}` },
    h("path.area", { d: `M${x(0)},${y(0)}L${points.join("L")}V${y(0)}` }),
    h("path.axis", { d: `M${x(0)},${y(1)}V${y(0)}H${x(total)}` }),
    h("path.target", { d: `M${x(0)},${y(target)}H${x(total)}` }),
    n_labels_left && h("path.guess", { d: `M${cx},${cy}L${x(total)},${y(target)}` }),
    h("path.line", { d: `M${points.join("L")}` }),
    h("circle", { cx, cy, r: 3.5 }),
    [
      label("100%", 30, y(1) + 4),
      label(percent(target), 30, y(target) + 4),
      label("target", 40, y(target) - 4, "start"),
    ],
    [
      label("0", x(0), height - 3, "middle"),
      label(`${n_labels_left ? "about " : ""}${count(total)} labels`, width, height - 3),
    ],
  );
}

function ending({ status, words, history, acceptCommand, nWaiting }) {
  const { n_claims, n_reviewed, n_false_found } = status;
  return h(
    "article.ending",
    h("h1", "The review is done", status.is_synthetic && h("span.note", "synthetic data")),
    h("p", words),
    figures(
      [count(n_claims - n_false_found), "may go out"],
      [count(n_false_found), "held back"],
      [count(n_claims - n_reviewed), "checks saved"],
    ),
    chart(status, history, 560, 190),
    h("p", "Every label is saved, and you may close this page. To list what may go out:"),
    h("pre.box", acceptCommand),
    nWaiting && h("p.note", `Claims that wait for the next review: ${count(nWaiting)}.`),
  );
}

function article({ id, number, title, facts, source, notice, reasons, passages, edits, check, timeline }) {
  const section = (title, note, ...content) => h("section", h("header", h("h2", title), note), content);
  const note = (text, isDoubtful) => h(`span.note.${isDoubtful ? "doubt" : ""}`, text);
  return h(
    "article",
    { "data-id": id },
    h("h1", title, h("span.note", `no. ${count(number)} in this review`)),
    h("p.note", facts.join(" · ")),
    h("p.why", h("b", "Why this one: "), reasons.join(" ")),
    notice && h("p.notice", notice),
    passages.map((one) => section(one.title, note(one.note), one.text && h("div.clamped", prose(one.text)))),
    edits && section("Edits", note(edits.note), editBoxes(edits.list, passages)),
    check && section("Last check", note(check.note, check.isDoubtful), check.entry && lastCheck(check.entry)),
    timeline.nFound &&
      section(
        "Timeline",
        note(timeline.summary),
        searchable(id, timeline),
      ),
    h("p.note.source", `Episode ${id}`, source && `\n${source}`),
  );
}

const prose = (text) =>
  h("div.prose", text.split(/(`[^`\n]{1,200}`)/).map((part, at) => at % 2 ? h("code", part) : part));
const result = (entry) =>
  entry.result &&
  h(`span.result.${entry.isError ? "problem" : entry.result.endsWith("passed") ? "good" : ""}`, entry.result);

/** Of many long edits, those to a file that the task or the answer names are unfolded, or else the last. */
function editBoxes(edits, passages) {
  const standing = edits.filter(({ isReplaced }) => !isReplaced);
  const named = standing.filter(({ file }) =>
    file && passages.some(({ text }) => text.includes(file.split("/").at(-1)))
  );
  const unfolded = (named.length && standing.length > MOST_UNFOLDED ? named : standing).slice(-MOST_UNFOLDED);
  return edits.map((edit) => {
    const { call, file, note, lines } = edit;
    const diff = () => h("pre.diff", lines.map((line) => h(`div.${LINES[line[0]] ?? ""}`, line.slice(1))));
    const [nAdded, nRemoved] = ["+", "-"].map((sign) => lines.filter((line) => line[0] === sign).length);
    const summary = h(
      "summary",
      h("code", file || (lines[0]?.[0] === "$" ? "command" : "patch")),
      h("span.note", `call ${call}`, note && `, ${note}`),
      h("span.result", nAdded && `+${nAdded} `, nRemoved && `−${nRemoved}`),
    );
    const isShort = lines.length <= 8 && !edit.isReplaced;
    if (isShort || unfolded.includes(edit)) return h("details.box", { open: "" }, summary, h("div.clamped", diff()));
    return h("details.box", { ontoggle: ({ target }) => target.children[1] || target.append(diff()) }, summary);
  });
}

function lastCheck(entry) {
  return h(
    "div.box",
    h("div.heading", h("span.note", `call ${entry.call}`), result(entry)),
    h("div.clamped.brief", h("pre.typed", entry.text)),
    entry.output && h("div.clamped.tail", h("pre", entry.output)),
  );
}

/** The timeline's rows come some at a time, and a row's text only when it is unfolded. */
function searchable(id, first) {
  const [list, more, tally] = [h("div.timeline"), h("button.further"), h("output.note")];
  const search = h("input", {
    id: "search",
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the timeline",
  });
  const errors = h("input", { id: "errors", type: "checkbox" });
  const fail = (error) => tell(error.message, "problem");
  const marked = (text) =>
    search.value
      ? text.split(new RegExp(`(${search.value.replace(/\W/g, "\\$&")})`, "i"), 2001).map((part, at) =>
        at % 2 ? h("mark", part) : part
      )
      : text;
  let nAsked = 0;

  function row({ index, kind, call, line, match, ...entry }) {
    const unfold = ({ target }) => {
      target.ontoggle = null;
      ask("entry", { id, index }).then(({ text, output }) => {
        target.append(
          h("div.box", h(call ? "pre.typed" : "pre.prose", marked(text)), output && h("pre", marked(output))),
        );
      }, fail);
    };
    const cells = [
      h("span.note", call && `${call}`),
      h("span.note", KINDS[kind] ?? kind),
      h(call ? "code" : "span", marked(line)),
    ];
    return h(
      `details.${kind}.${entry.isError ? "error" : ""}`,
      { ontoggle: unfold },
      h("summary", cells, result(entry), match && h("code.match", marked(match))),
    );
  }
  function add({ rows, nFound }, from) {
    if (from === 0) list.replaceChildren();
    list.append(...rows.map(row));
    if (from > 0) list.children[from]?.firstChild.focus();
    const nLeft = nFound - list.children.length;
    Object.assign(more, { hidden: nLeft <= 0, textContent: `Show more (${count(nLeft)} left)` });
    tally.textContent = search.value || errors.checked ? `${count(nFound)} found` : "";
  }
  function load(from) {
    const asked = ++nAsked;
    ask("rows", { id, query: search.value, errorsOnly: errors.checked, from })
      .then((found) => asked === nAsked && add(found, from), fail);
  }
  search.oninput = errors.onchange = () => load(0);
  more.onclick = () => load(list.children.length);
  add(first, 0);
  return [h("div.filter", search, h("label", errors, " errors only"), tally), list, more];
}

function jump(by) {
  const tops = all("section").map((section) => section.getBoundingClientRect().top - 16);
  scrollBy(0, (by > 0 ? tops.find((top) => top > 2) : tops.findLast((top) => top < -2) ?? -scrollY) ?? 0);
}

addEventListener("keydown", (event) => {
  const key = { ArrowLeft: "b", ArrowRight: "n" }[event.key] ?? event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.id === "search") return key === "escape" && (event.preventDefault(), event.target.blur());
  const action = {
    "/": () => $("#search")?.focus(),
    e: () => ($("#errors")?.focus(), $("#errors")?.click()),
    a: () => all(".clamped + .more").forEach((button) => button.click()),
    j: () => jump(1),
    k: () => jump(-1),
  }[key] ?? (KEYS[key] && (() => event.repeat && KEYS[key] in WORDS || act(KEYS[key])));
  // Enter, held down on a button, would press it again and again.
  if (action || event.repeat && key === "enter") event.preventDefault();
  action?.();
});
// The second click of a double click has a detail of 2.
for (const button of all("nav button")) {
  button.onclick = ({ detail }) => detail > 1 && button.id in WORDS || act(button.id);
}
act("open");
