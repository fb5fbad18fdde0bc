// Saving the transcript under the present names. The subtitle cues come ready cut.

function connectExport(speakers, blankPage) {
  const renamed = (item) => ({ ...item, speaker: speakers.nameOf(item.speaker) });
  const oneLine = (text) => text.trim().replace(/\s+/g, " ");
  const cues = () =>
    data.cues.map(([speaker, timing, text]) => ({ name: oneLine(speakers.nameOf(speaker)), timing, text }));

  const formats = {
    json() {
      const content = {
        ...transcript,
        speakers: speakers.lanes.map((lane) => lane.name),
        segments: transcript.segments.map(renamed),
        turns: transcript.turns.map(renamed),
      };
      return [JSON.stringify(content, null, 1), "\n"];
    },

    txt() {
      const stamp = (time) => [time / 3600, (time / 60) % 60, time % 60].map(pad).join(":");
      return transcript.segments.map(renamed).map((s) => `[${stamp(s.start)}] ${oneLine(`${s.speaker}: ${s.text}`)}\n`);
    },

    srt() {
      // SubRip has no escapes. A word joiner keeps text from reading as markup or as a timing line.
      const escape = (text) => text.replace(/[<{\\]|-(?=>)|&(?=#?\w+;)|(?<=\d):(?=\d+:\d+[.,]\d)/g, "$&\u2060");
      const label = (name) => (/^(?!\[)[^:]{1,40}$/u.test(name) ? name : `[${name}]`);
      return cues().map(
        ({ name, timing, text }, index) =>
          `${index + 1}\n${timing.replaceAll(".", ",")}\n${label(escape(name))}: ${escape(text)}\n\n`,
      );
    },

    vtt() {
      const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
      return [
        "WEBVTT\n\n",
        ...cues().map(({ name, timing, text }) => `${timing}\n<v ${escape(name)}>${escape(text)}</v>\n\n`),
      ];
    },

    html() {
      const page = blankPage.cloneNode(true);
      const content = JSON.stringify({ ...data, names: [...speakers.names] });
      page.querySelector("#data").textContent = content.replaceAll("<", "\\u003c");
      const markup = page.outerHTML;
      const end = markup.lastIndexOf("</body>");
      return [
        "<!doctype html>\n",
        markup.slice(0, end),
        ...Reel.pieces().map((piece) => piece.outerHTML),
        markup.slice(end),
      ];
    },
  };

  for (const button of byId("formats").children) {
    button.onclick = () => {
      const { format } = button.dataset;
      const href = URL.createObjectURL(new Blob(formats[format](), { type: "application/octet-stream" }));
      element("a", { href, download: `${transcript.recording}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      speakers.unsaved = false;
    };
  }
}
