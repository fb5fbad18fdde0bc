// Playback of everyone, or of one lane alone. Emits "time" whenever the position changes, after "seek" if it jumped.

class Player extends EventTarget {
  static WHOLE = [{ start: 0, end: Infinity }];

  #mix = null;
  #tracks = new Map();
  #reels = []; // those in use: the mix, or a track for each speaker of the lane
  #heard = Player.WHOLE; // the spans that they cover; playback skips the rest
  #speed = 1;
  #frame = 0;
  #timer = 0;
  playing = false;
  time = 0;

  constructor(speakers) {
    super();
    this.speakers = speakers;
    speakers.addEventListener("change", () => this.#route());
    // The audio comes last in the file, so that the transcript shows while it is still being read.
    addEventListener("DOMContentLoaded", () => {
      const mix = this.#watch(new Reel(byId("audio")));
      mix.audio.onloadedmetadata = () => {
        this.#mix = mix;
        byId("play").disabled = false;
        this.#route();
      };
    });
  }

  set speed(rate) {
    this.#speed = rate;
    for (const { audio } of this.#reels) audio.defaultPlaybackRate = audio.playbackRate = rate;
    this.#tick();
  }

  play() {
    if (this.#nextHeard(this.time) >= duration) this.seek(0);
    this.playing = true;
    this.#move(this.time);
  }

  pause() {
    const time = this.#reached();
    this.playing = false;
    this.#move(time);
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  seek(time) {
    this.dispatchEvent(new Event("seek"));
    this.#move(clamp(time, 0, duration), true);
  }

  /** Go forward or back by `seconds` of what is heard, so that going back gets past a skipped span. */
  skip(seconds) {
    const before = this.#heard.map(({ start, end }) => ({ start, end: clamp(this.time, start, end) }));
    let left = Math.max(totalTime(before) + seconds, 0);
    for (const { start, end } of this.#heard) {
      if (left < end - start) return this.seek(start + left);
      left -= end - start;
    }
    this.seek(Math.max(this.time, this.#heard.at(-1)?.end ?? 0));
  }

  /** The last time up to `time` that is heard, or -Infinity. */
  lastHeard(time) {
    return Math.min(time, this.#heard[lastStarted(this.#heard, time)]?.end ?? -Infinity);
  }

  /** Choose the reels for the lane that is heard alone, if any, and carry on from the same time. */
  #route() {
    if (!this.#mix) return;
    const [time, lane, before] = [this.#reached(), this.speakers.solo, this.#reels];
    if (lane?.tracks.length) this.#reels = lane.tracks.map((track) => this.#reelOf(track));
    else {
      this.#mix.stretches = (lane?.spans ?? Player.WHOLE).map((span) => ({ ...span, at: span.start }));
      this.#reels = [this.#mix];
    }
    for (const reel of before.filter((reel) => !this.#reels.includes(reel))) {
      reel.stretch = null;
      reel.run(false);
    }
    const stretches = this.#reels.flatMap((reel) => reel.stretches).filter(({ start, end }) => start < end);
    this.#heard = union(stretches.sort((a, b) => a.start - b.start));
    this.#move(time);
    this.speed = this.#speed;
  }

  /** A track is unpacked when it is first wanted. */
  #reelOf(track) {
    if (!this.#tracks.has(track)) {
      const reel = this.#watch(new Reel(document.body.appendChild(element("audio", { preload: "auto" })), track));
      reel.stretches = data.tracks[track].stretches.map(([start, end, at]) => ({ start, end, at }));
      this.#tracks.set(track, reel);
    }
    return this.#tracks.get(track);
  }

  /** Media keys and headsets play and pause the element, not the player. */
  #watch(reel) {
    const { audio } = reel;
    audio.onplay = audio.onpause = () => {
      if (!audio.paused && !this.playing) this.play();
      else if (audio.paused && this.playing && reel.stretch && !reel.ended) this.pause();
      else this.#tick();
      if (!reel.stretch) audio.pause();
    };
    audio.ontimeupdate = () => audio.paused || this.#tick();
    return reel;
  }

  /** The first time from `time` on that is heard, or Infinity. */
  #nextHeard(time) {
    const index = lastStarted(this.#heard, time);
    return time < this.#heard[index]?.end ? time : (this.#heard[index + 1]?.start ?? Infinity);
  }

  #reached() {
    const times = this.#reels.filter((reel) => reel.stretch).map((reel) => reel.time);
    if (!this.playing || !times.length) return this.time;
    // Reels that sound together are not quite in step. The one behind must not turn the time back.
    return Math.max(...times, this.#reels.length > 1 ? this.time : 0);
  }

  #tick() {
    if (this.playing) this.#move(this.#reached());
  }

  #move(time, jump = false) {
    if (this.playing) {
      const next = this.#nextHeard(time);
      if (next < Infinity) time = next;
      else this.#finish();
    }
    this.time = Math.min(time, duration);
    for (const reel of this.#reels) {
      reel.cue(time, jump);
      reel.run(this.playing);
    }
    this.#schedule();
    const label = this.playing ? "Pause" : "Play";
    if (byId("play").ariaLabel !== label) byId("play").ariaLabel = label;
    this.dispatchEvent(new Event("time"));
  }

  #finish() {
    this.playing = false;
    if (this.speakers.solo) notify(`${this.speakers.solo.name} says no more. Play starts again from their first turn.`);
  }

  /** Frames move the playhead. A hidden tab gets none, so a timer meets the next start or end of a stretch. */
  #schedule() {
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#timer);
    if (!this.playing) return;
    this.#frame = requestAnimationFrame(() => this.#tick());
    const edges = this.#reels.map(
      ({ stretch, stretches }) => stretch?.end ?? stretches[lastStarted(stretches, this.time) + 1]?.start ?? Infinity,
    );
    const wait = (Math.min(...edges) - this.time) / this.#speed;
    this.#timer = setTimeout(() => this.#tick(), 1000 * Math.min(wait, 1));
  }
}
