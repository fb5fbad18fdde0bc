// One audio element, and the stretches of the recording that it is to play. A stretch lies `at` a time in the audio.

class Reel {
  static NEAR_ENOUGH = 0.05; // a seek is heard as a gap, so sound this close to its place runs on

  #running = false;
  stretches = [];
  stretch = null;

  /** `track` is an index into `data.tracks`, or undefined for the recording itself. */
  constructor(audio, track) {
    this.audio = audio;
    const pieces = Reel.pieces().filter((piece) => piece.dataset.track === track?.toString());
    const parts = pieces.map((piece) => decodeBase64(piece.textContent));
    audio.src = URL.createObjectURL(new Blob(parts, { type: "audio/mpeg" }));
    audio.onerror = () => notify("This browser cannot play the recording.");
  }

  static pieces() {
    return [...document.querySelectorAll('script[type="audio/mpeg"]')];
  }

  get ended() {
    return this.audio.ended && !this.audio.seeking;
  }

  /** The time in the recording that the audio has reached, within the present stretch. */
  get time() {
    const { start, end, at } = this.stretch;
    return this.ended ? end : clamp(start + this.audio.currentTime - data.audioDelay - at, start, end);
  }

  /** Take up the stretch that holds `time`, if any. Within one stretch, only a `jump` moves the audio. */
  cue(time, jump) {
    const [before, started] = [this.stretch, this.stretches[lastStarted(this.stretches, time)]];
    this.stretch = time < started?.end ? started : null;
    if (!this.stretch || (this.stretch === before && !jump)) return;
    const place = this.stretch.at + time - this.stretch.start + data.audioDelay;
    const near = !this.audio.paused && Math.abs(this.audio.currentTime - place) < Reel.NEAR_ENOUGH;
    if (jump || !near) this.audio.currentTime = place;
  }

  /** Sound if `playing` and in a stretch, and be silent otherwise. A pause from outside is left standing. */
  run(playing) {
    const before = this.#running;
    this.#running = playing && this.stretch !== null && !this.ended;
    if (!this.#running) this.audio.pause();
    else if (!before) this.audio.play().catch((error) => this.#refused(error));
  }

  #refused({ name, message }) {
    if (name === "AbortError") return;
    notify(`The recording does not play: ${message}`);
    this.audio.dispatchEvent(new Event("pause"));
  }
}
