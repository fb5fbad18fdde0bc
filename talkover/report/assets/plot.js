// Drawing a stretch of the recording on a canvas. Lengths are CSS pixels.

class Plot {
  static OUTLINE = decodeBase64(data.outline);
  static TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
  static BAR_PITCH = 3;
  static RULER_HEIGHT = 20;

  constructor(canvas, start, span) {
    Object.assign(this, { canvas, start, span, width: canvas.clientWidth, height: canvas.clientHeight });
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
  }

  static laneColour(lane) {
    return `oklch(0.66 0.15 ${lane.hue})`;
  }

  /** One of the style sheet's colours, in the present theme. */
  colour(name) {
    this.canvas.style.color = `var(--${name})`;
    return getComputedStyle(this.canvas).color;
  }

  x(time) {
    return ((time - this.start) / this.span) * this.width;
  }

  ruler() {
    const { context } = this;
    const step = Plot.TICK_SECONDS.find((seconds) => (seconds / this.span) * this.width >= 72) ?? 86400;
    const [line, label] = [this.colour("line"), this.colour("muted")];
    context.font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
    for (let time = Math.ceil(this.start / step) * step; time < this.start + this.span; time += step) {
      const x = Math.round(this.x(time));
      context.fillStyle = line;
      context.fillRect(x, 3, 1, this.height);
      context.fillStyle = label;
      if (x + 5 + context.measureText(clock(time)).width < this.width) context.fillText(clock(time), x + 5, 13);
    }
  }

  /** Bars in the colour of whoever speaks most in each, and in ink where that is two at once. */
  waveform(bottom, { lanes, overlap }) {
    const [silent, shared] = [this.colour("faint"), this.colour("ink")];
    const middle = (Plot.RULER_HEIGHT + bottom) / 2;
    const step = (this.span * Plot.BAR_PITCH) / this.width;
    for (let bar = Math.floor(this.start / step); bar * step < this.start + this.span; bar++) {
      const [from, to] = [bar * step, (bar + 1) * step];
      const shares = lanes.map((lane) => Plot.#timeWithin(lane.spans, from, to));
      const most = Math.max(0, ...shares);
      const own = most ? Plot.laneColour(lanes[shares.indexOf(most)]) : silent;
      this.context.fillStyle = Plot.#timeWithin(overlap, from, to) > step / 2 ? shared : own;
      const half = Math.max(Plot.#level(from, to) * (bottom - middle), 0.5);
      this.context.fillRect(Math.round(this.x(from)), middle - half, Plot.BAR_PITCH - 1, 2 * half);
    }
  }

  /** Draw spans of time, given in order, as a row of boxes. */
  spans(spans, colour, top, height, { radius = 0, narrowest = 1 } = {}) {
    const { context } = this;
    context.fillStyle = colour;
    let drawn = -Infinity;
    for (let i = Math.max(lastStarted(spans, this.start), 0); spans[i]?.start <= this.start + this.span; i++) {
      const left = Math.max(this.x(spans[i].start), -8);
      const right = Math.max(Math.min(this.x(spans[i].end), this.width + 8), left + narrowest);
      if (right < drawn + narrowest / 2) continue;
      drawn = right;
      context.beginPath();
      context.roundRect(left, top, right - left, height, radius);
      context.fill();
    }
  }

  static #timeWithin(spans, from, to) {
    let time = 0;
    for (let i = Math.max(lastStarted(spans, from), 0); spans[i]?.start < to; i++) {
      time += Math.max(Math.min(spans[i].end, to) - Math.max(spans[i].start, from), 0);
    }
    return time;
  }

  /** Midway between the mean and the peak, in 0..1. The peak alone would flatten a long recording into a block. */
  static #level(from, to) {
    const first = Math.floor(from * data.outlineRate);
    const heights = Plot.OUTLINE.subarray(first, Math.max(Math.floor(to * data.outlineRate), first + 1));
    let [sum, peak] = [0, 0];
    for (let i = 0; i < heights.length; i++) {
      sum += heights[i];
      if (heights[i] > peak) peak = heights[i];
    }
    return heights.length && (sum / heights.length + peak) / 510;
  }
}
