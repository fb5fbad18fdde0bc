// The names that the reader gives to the speakers, and the lanes that result: one for each name.
// One lane may be heard alone.

class Speakers extends EventTarget {
  static HUES = [255, 50, 160, 335, 95, 295, 205, 20, 130, 275, 70, 185];

  #key = `talkover:${byId("data").dataset.key}:${JSON.stringify(data.names)}`;
  #soloist = null; // a label, so that the choice outlasts renaming and merging
  names = new Map(data.names);
  unsaved = false;

  constructor() {
    super();
    try {
      this.names = new Map(JSON.parse(localStorage.getItem(this.#key)) ?? data.names);
    } catch {
      // Without storage the page starts from its own names, and `rename` warns.
    }
    addEventListener("beforeunload", (event) => {
      if (this.unsaved) event.preventDefault();
    });
    this.#arrange();
  }

  nameOf(speaker) {
    return this.names.get(speaker) ?? speaker;
  }

  laneOf(speaker) {
    return this.lanes.find((lane) => lane.members.includes(speaker));
  }

  /** The lane that is heard alone, if any. */
  get solo() {
    return this.#soloist === null ? undefined : this.laneOf(this.#soloist);
  }

  set solo(lane) {
    this.#soloist = lane?.members[0] ?? null;
    this.dispatchEvent(new Event("change"));
  }

  hears(speaker) {
    return this.solo?.members.includes(speaker) ?? true;
  }

  /** Give `name` to all speakers of a lane. An empty name gives each its first label back. */
  rename(lane, name) {
    const merges = this.lanes.some((other) => other !== lane && other.name === name);
    for (const speaker of lane.members) this.names.set(speaker, name || speaker);
    if (merges) notify(`Merged into ${name}. Clear the name to part them again.`);
    try {
      localStorage.setItem(this.#key, JSON.stringify([...this.names]));
    } catch {
      this.unsaved = true;
      notify("This browser will not remember the names. Export to keep them.");
    }
    this.#arrange();
    this.dispatchEvent(new Event("change"));
  }

  #arrange() {
    this.lanes = [...new Set(transcript.speakers.map((speaker) => this.nameOf(speaker)))].map((name) => {
      const members = transcript.speakers.filter((speaker) => this.nameOf(speaker) === name);
      const hue = Speakers.HUES[transcript.speakers.indexOf(members[0]) % Speakers.HUES.length];
      const own = turns.filter((turn) => members.includes(turn.speaker));
      // A lane plays from tracks only if all who speak in it have one.
      const talkers = [...new Set(own.map((turn) => turn.speaker))];
      const tracks = talkers.map((speaker) => data.tracks.findIndex((track) => track.speaker === speaker));
      return { name, members, hue, spans: union(own), tracks: tracks.includes(-1) ? [] : tracks };
    });
    this.overlap = overlapOf(this.lanes);
  }
}

/** The list of editable names beside the lanes, and the figures that depend on them. */
class Legend {
  constructor(speakers) {
    this.speakers = speakers;
    speakers.addEventListener("change", () => this.#show());
    byId("passages").addEventListener("click", ({ target }) => {
      const row = speakers.lanes.findIndex((lane) => lane.name === target.closest(".name")?.textContent);
      byId("speakers").children[row]?.firstChild.focus();
    });
    this.#show();
  }

  #show() {
    const { lanes, overlap, solo } = this.speakers;
    const list = byId("speakers");
    // Rows are reused so that the focus survives a Tab from one name to the next.
    while (list.children.length > lanes.length) list.lastChild.remove();
    while (list.children.length < lanes.length) list.append(this.#row(list.children.length));
    lanes.forEach((lane, index) => {
      const row = list.children[index];
      row.style.setProperty("--hue", lane.hue);
      Object.assign(row.firstChild, { value: lane.name, ariaLabel: `Name of ${lane.members.join(" and ")}` });
      row.querySelector(".talk").textContent = clock(Math.round(totalTime(lane.spans)));
      labelSoloButton(row.lastChild, lane, lane === solo);
    });
    showSolo(solo);
    byId("timeline").classList.toggle("crowded", lanes.length > 6);

    const shared = element("span", { className: "talk" }, clock(Math.ceil(totalTime(overlap))));
    byId("overlap").replaceChildren(...(overlap.length ? ["Overlap", shared] : []));
    const words = passages.every((passage) => passage.timed) && passages.flatMap((passage) => passage.words).length;
    const facts = [clock(duration), counted(lanes.length, "speaker"), words && counted(words, "word")];
    byId("summary").textContent = facts.filter(Boolean).join(" · ");
  }

  #row(index) {
    const lane = () => this.speakers.lanes[index];
    const input = element("input", { dir: "auto", title: "Rename", spellcheck: false, autocomplete: "off" });
    input.onfocus = () => input.select();
    input.onchange = () => this.speakers.rename(lane(), input.value.trim().replace(/\s+/g, " "));
    input.onkeydown = ({ key, isComposing }) => {
      if (isComposing) return;
      if (key === "Escape") input.value = lane().name;
      if (key === "Escape" || key === "Enter") input.blur();
    };
    const solo = soloButton(() => (this.speakers.solo = this.speakers.solo === lane() ? undefined : lane()));
    return element("li", {}, input, element("span", { className: "talk", title: "Time spoken" }), solo);
  }
}
