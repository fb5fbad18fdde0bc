// One stored call: its own page in a frame, and what can be done with it.

const NOT_YET = {
  live: "This call is still on the line. It is analysed when it ends.",
  queued: "This call waits for its analysis.",
  running: "This call is being analysed.",
};

async function loadCall({ id, t }) {
  const path = `calls/${encodeURIComponent(id)}`;
  const call = await api(path);
  return () => {
    const facts = [call.concern !== null && `Concern ${Math.round(call.concern)}`, call.agent, call.queue];
    byId("facts").replaceChildren(...dotted(...facts, dayAndTime(call.start), call.redacted && "Redacted"));
    byId("enrol-speaker").hidden = call.status !== "done";
    byId("delete").hidden = call.status === "live";
    byId("edit").onclick = () => editCall(call, path);
    byId("enrol-speaker").onclick = () => enrolSpeaker(call, path);
    byId("delete").onclick = () =>
      askToDelete(call.name, "Its audio, its text and its entries in the search index are removed.", async () => {
        await api(path, "DELETE");
        location.replace(byId("to-list").href);
      });
    // A frame that is replaced stops playing, so it stays while it shows the same.
    const shown = JSON.stringify([call.id, call.status, call.name, call.agent, call.queue, call.start, t]);
    if (byId("frame").firstChild?.dataset.shown === shown) return;
    const content = call.status === "done" ? callFrame(call, path, t) : unfinished(call, path);
    content.dataset.shown = shown;
    byId("frame").replaceChildren(content);
  };
}

function callFrame(call, path, time) {
  const frame = element("iframe", { title: "The call's page", src: `/api/${path}/page#t=${Number(time) || 0}` });
  let saving = Promise.resolve();
  frame.addEventListener("names", ({ detail: names }) => {
    forgetNames();
    saving = saving.then(() => api(path, "PATCH", { names })).catch(({ message }) => notify(`The name was not saved: ${message}`));
  });
  frame.onload = () => frame.focus();
  forgetNames();
  return frame;
}

/** The page keeps names in the browser, where they would outrank the server's and outlast the call. */
function forgetNames() {
  for (const key of Object.keys(localStorage)) if (key.startsWith("talkover:")) localStorage.removeItem(key);
}

function unfinished(call, path) {
  const retry = element("button", { className: "outlined" }, "Try again");
  retry.onclick = () => api(`${path}/retry`, "POST").then(() => dispatchEvent(new Event("changed")), ({ message }) => notify(message));
  const said = call.status === "failed" ? [text(call.error), retry] : [NOT_YET[call.status]];
  return element("div", { className: "empty" }, element("strong", {}, text(call.name)), ...said);
}

function editCall({ name, agent, queue, start }, path) {
  ask("ask-details", { name, agent, queue, start: start.slice(0, 19) }, (form) => api(path, "PATCH", Object.fromEntries(form)));
}

async function enrolSpeaker({ agent }, path) {
  const [{ names }, { transcript, tone }] = await Promise.all([api(path), api(`${path}/analysis`)]);
  const roles = tone.roles.speakers;
  const options = transcript.speakers.map((label) => {
    const opening = transcript.segments.find((segment) => segment.speaker === label)?.text.slice(0, 36);
    return new Option(`${names[label] ?? label}${roles[label] ? `, ${roles[label]}` : ""}${opening ? `: “${opening}…”` : ""}`, label);
  });
  byId("ask-speaker").querySelector("select").replaceChildren(...options);
  const speaker = transcript.speakers.find((label) => roles[label] === "agent") ?? transcript.speakers[0];
  ask("ask-speaker", { speaker, name: names[speaker] ?? agent }, async (form) => {
    const voice = await api(`${path}/voices`, "POST", Object.fromEntries(form));
    notify(`New calls will show ${voice.name} by name.`);
  });
}
