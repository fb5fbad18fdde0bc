// The recording's data, and what follows from it. Times are seconds.

const data = JSON.parse(byId("data").textContent);
const { transcript, duration } = data;
const turns = data.turns.map(([start, end, speaker]) => ({ start, end, speaker }));

function decodeBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

/** The index of the last of `items` whose `start` is at most `value`, or -1. */
function lastStarted(items, value) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].start <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Join the spans, given in order of their start, that touch. */
function union(spans) {
  const joined = [];
  for (const { start, end } of spans) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** The spans in which two or more lanes are active. */
function overlapOf(lanes) {
  const shared = [];
  let reach = 0;
  for (const { start, end } of lanes.flatMap((lane) => lane.spans).sort((a, b) => a.start - b.start)) {
    if (start < reach) shared.push({ start, end: Math.min(end, reach) });
    reach = Math.max(reach, end);
  }
  return union(shared);
}

const totalTime = (spans) => spans.reduce((sum, span) => sum + span.end - span.start, 0);

/** A segment's words, each with the `gap` before it in the text: a blank, or nothing in scripts that have none. */
function spacedWords({ text, start, end, words }) {
  if (!words.length) return [{ text, start, end, gap: "" }];
  let cursor = 0;
  return words.map((word) => {
    const at = text.indexOf(word.text, cursor);
    if (at < 0) return { ...word, gap: " " };
    const gap = text.slice(cursor, at);
    cursor = at + word.text.length;
    return { ...word, gap };
  });
}

const passages = transcript.segments.map((segment) => ({
  ...segment,
  timed: segment.words.length > 0,
  words: spacedWords(segment),
}));
