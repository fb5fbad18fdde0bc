// Finding phrases, whatever their case, accents and punctuation. Emits "change" when the matches do.

class Search extends EventTarget {
  static LONGEST_PAUSE = 2;

  #index = null;
  #chosen = 0;
  #matchNodes = [];
  #chosenNodes = [];
  matches = [];

  constructor(player, reader) {
    super();
    Object.assign(this, { player, reader });
    const input = byId("query");
    input.oninput = () => this.#find(input.value);
    input.onkeydown = ({ key, shiftKey, isComposing }) => {
      if (isComposing) return;
      if (key === "Enter") this.step(shiftKey ? -1 : 1);
      if (key === "Escape") {
        input.value = "";
        input.blur();
        this.#find("");
      }
    };
    byId("previous-match").onclick = () => this.step(-1);
    byId("next-match").onclick = () => this.step(1);
    this.#choose(0);
  }

  /** Drop Latin, Greek, Hebrew and Arabic accents, but not the marks that other scripts spell with. */
  static fold(text) {
    return text
      .normalize("NFKD")
      .toLowerCase()
      .replaceAll("ς", "σ")
      .replace(/[\s\p{Pd}]+/gu, " ")
      .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]|(?![%&#@])\p{P}/gu, "");
  }

  /** The folded text, speaker by speaker so that an interjection breaks no phrase, and where each word starts in it. */
  static buildIndex() {
    const [parts, entries] = [[], []];
    let length = 0;
    const add = (part) => {
      parts.push(part);
      length += part.length;
    };
    for (const speaker of transcript.speakers) {
      let previousEnd = -Infinity;
      for (const passage of passages.filter((passage) => passage.speaker === speaker)) {
        add(passage.start - previousEnd > Search.LONGEST_PAUSE ? "\n" : " ");
        previousEnd = passage.end;
        for (const word of passage.words) {
          const text = Search.fold(word.text).trim();
          if (!text) continue;
          add(word.gap && " ");
          entries.push({ start: length, word });
          add(text);
        }
      }
    }
    return { text: parts.join(""), entries };
  }

  step(direction) {
    if (this.matches.length) this.#choose((this.#chosen + direction + this.matches.length) % this.matches.length);
  }

  #find(query) {
    const { text, entries } = (this.#index ??= Search.buildIndex());
    const phrase = Search.fold(query).replace(/ +/g, " ").trim();
    this.matches = [];
    for (let at = phrase ? text.indexOf(phrase) : -1; at >= 0; at = text.indexOf(phrase, at + phrase.length)) {
      const [first, last] = [at, at + phrase.length - 1].map((offset) => lastStarted(entries, offset));
      const words = entries.slice(Math.max(first, 0), last + 1).map((entry) => entry.word);
      this.matches.push({ start: words[0].start, end: words.at(-1).end, nodes: words.map((word) => word.node) });
    }
    this.matches.sort((a, b) => a.start - b.start);
    this.#matchNodes = moveClass(
      "match",
      this.#matchNodes,
      this.matches.flatMap((match) => match.nodes),
    );
    this.#choose(0);
    this.dispatchEvent(new Event("change"));
  }

  #choose(index) {
    const match = this.matches[index];
    this.#chosen = index;
    this.#chosenNodes = moveClass("chosen", this.#chosenNodes, match?.nodes ?? []);
    byId("found").value = match ? `${index + 1} of ${this.matches.length}` : byId("query").value.trim() && "No matches";
    byId("previous-match").disabled = byId("next-match").disabled = !match;
    if (!match) return;
    if (this.player.playing) this.reader.reveal(match.nodes[0]);
    else this.player.seek(match.start);
  }
}
