// The transcript. It scrolls with playback until the reader scrolls it, and again after the next seek.

class Reader {
  static UNSURE_BELOW = 0.5;
  static CHARACTERS_PER_LINE = 80;
  static PASSAGES_PER_SHEET = 25;
  static TOLERANCE = 0.002; // browsers round the position that they were given

  #scroller = byId("reader");
  #starts = new WeakMap();
  #currentPassages = [];
  #currentWords = [];
  #anchor = null;
  #following = true;
  #scrolledAt = 0;

  constructor(player, speakers) {
    Object.assign(this, { player, speakers });
    for (let first = 0; first < passages.length; first += Reader.PASSAGES_PER_SHEET) {
      byId("passages").append(this.#renderSheet(passages.slice(first, first + Reader.PASSAGES_PER_SHEET)));
    }
    this.#label();
    speakers.addEventListener("change", () => {
      this.#label();
      this.#mark();
    });
    player.addEventListener("seek", () => this.#setFollowing(true));
    player.addEventListener("time", () => this.#mark());
    byId("follow").onclick = () => this.follow();
    this.#scroller.onclick = (event) => this.#playFrom(event.target);
    this.#watchScrolling();
  }

  follow() {
    this.#setFollowing(true);
    this.#mark();
  }

  /** Bring a word into view, and stay there. */
  reveal(node) {
    this.#setFollowing(false);
    this.#scrollTo(node);
  }

  /** The browser lays out only the sheets in sight, and takes the others' heights from `--lines`. */
  #renderSheet(run) {
    const sheet = element("div", { className: "sheet" }, ...run.map((passage) => this.#render(passage)));
    const lines = run.reduce((sum, { text }) => sum + Math.ceil(text.length / Reader.CHARACTERS_PER_LINE), 0);
    sheet.style.setProperty("--lines", lines);
    return sheet;
  }

  #render(passage) {
    const text = element("p", { dir: "auto" });
    for (const word of passage.words) {
      word.node = element("span", { className: "word" }, word.text);
      if ((word.confidence ?? 1) < Reader.UNSURE_BELOW) {
        word.node.classList.add("unsure");
        word.node.title = `Confidence ${Math.round(word.confidence * 100)} %`;
      }
      this.#starts.set(word.node, word.start);
      text.append(word.gap, word.node);
    }
    const time = element("time", {}, clock(passage.start));
    this.#starts.set(time, passage.start);
    const className = passage.timed ? "passage" : "passage untimed";
    passage.node = element("div", { className }, element("bdi", { className: "name" }), time, text);
    return passage.node;
  }

  #label() {
    let previous;
    for (const { speaker, node } of passages) {
      const lane = this.speakers.laneOf(speaker);
      node.style.setProperty("--hue", lane.hue);
      node.classList.toggle("continued", lane === previous);
      node.classList.toggle("unheard", !this.speakers.hears(speaker));
      node.firstChild.textContent = node.firstChild.title = lane.name;
      previous = lane;
    }
  }

  #playFrom(node) {
    if (!this.#starts.has(node) || !getSelection().isCollapsed) return;
    if (node.closest(".unheard")) this.speakers.solo = undefined;
    this.player.seek(this.#starts.get(node));
    this.player.play();
  }

  #mark() {
    const time = this.player.time + Reader.TOLERANCE;
    const wordOf = (passage) => passage.words[Math.max(lastStarted(passage.words, time), 0)].node;
    const current = passages.filter(
      ({ start, end, speaker }) => start <= time && time < end && this.speakers.hears(speaker),
    );
    this.#currentPassages = moveClass(
      "current",
      this.#currentPassages,
      current.map((passage) => passage.node),
    );
    this.#currentWords = moveClass("current", this.#currentWords, current.map(wordOf));

    const leading = current[0] ?? passages[Math.max(lastStarted(passages, time), 0)];
    if (!leading || wordOf(leading) === this.#anchor) return;
    this.#anchor = wordOf(leading);
    if (this.#following) this.#scrollTo(this.#anchor);
  }

  #setFollowing(following) {
    if (following) this.#anchor = null;
    this.#following = following;
    byId("follow").hidden = following;
  }

  /** How far down the reader a node lies: 0 at its top, 1 at its bottom. */
  #depthOf(node) {
    const frame = this.#scroller.getBoundingClientRect();
    return (node.getBoundingClientRect().top - frame.top) / frame.height;
  }

  #scrollTo(node) {
    const depth = this.#depthOf(node);
    if (depth >= 0 && depth < 0.8) return;
    // Sheets out of sight have estimated heights, which would make a long glide miss its aim.
    const glide = depth > 0 && depth < 1 && !matchMedia("(prefers-reduced-motion)").matches;
    this.#scrolledAt = performance.now();
    node.scrollIntoView({ block: "center", behavior: glide ? "smooth" : "instant" });
  }

  #watchScrolling() {
    const scroller = this.#scroller;
    const release = () => {
      if (scroller.scrollHeight > scroller.clientHeight) this.#setFollowing(false);
    };
    for (const type of ["wheel", "touchmove"]) scroller.addEventListener(type, release, { passive: true });
    scroller.onpointerdown = (event) => {
      if (event.target === scroller && event.offsetX >= scroller.clientWidth) release();
    };
    scroller.onkeydown = ({ key }) => {
      if (["PageUp", "PageDown", "Home", "End"].includes(key)) release();
    };
    // Overlay scroll bars and the browser's own search send nothing but this event.
    scroller.onscroll = () => {
      if (!this.#following || !this.#anchor || performance.now() - this.#scrolledAt < 1000) return;
      if (Math.abs(this.#depthOf(this.#anchor) - 0.5) > 0.5) release();
    };
  }
}
