// The audio. Emits "time" whenever the position changes, after "seek" if it jumped.

class Player extends EventTarget {
  #audio = byId("audio");
  #frame = 0;
  time = 0;

  constructor() {
    super();
    const audio = this.#audio;
    audio.onloadedmetadata = () => {
      byId("play").disabled = false;
      if (this.time) this.seek(this.time);
    };
    audio.onplay = audio.onpause = () => {
      byId("play").ariaLabel = this.playing ? "Pause" : "Play";
      this.#tick();
    };
    audio.ontimeupdate = () => this.#tick();
    audio.onerror = () => notify("This browser cannot play the recording.");
    // The audio comes last in the file, so that the transcript shows while it is still being read.
    addEventListener("DOMContentLoaded", () => this.#load());
  }

  static pieces() {
    return [...document.querySelectorAll('script[type="audio/mpeg"]')];
  }

  get playing() {
    return !this.#audio.paused;
  }

  set speed(rate) {
    this.#audio.defaultPlaybackRate = this.#audio.playbackRate = rate;
  }

  play() {
    this.#audio.play().catch((error) => {
      if (error.name !== "AbortError") notify(`The recording does not play: ${error.message}`);
    });
  }

  toggle() {
    if (this.playing) this.#audio.pause();
    else this.play();
  }

  seek(time) {
    this.time = clamp(time, 0, duration);
    if (this.#audio.readyState) this.#audio.currentTime = this.time + data.audioDelay;
    this.dispatchEvent(new Event("seek"));
    this.dispatchEvent(new Event("time"));
  }

  #load() {
    const parts = Player.pieces().map((piece) => decodeBase64(piece.textContent));
    this.#audio.src = URL.createObjectURL(new Blob(parts, { type: "audio/mpeg" }));
  }

  #tick() {
    cancelAnimationFrame(this.#frame);
    if (this.playing) this.#frame = requestAnimationFrame(() => this.#tick());
    if (!this.#audio.readyState) return;
    this.time = clamp(this.#audio.currentTime - data.audioDelay, 0, duration);
    this.dispatchEvent(new Event("time"));
  }
}
