// The buttons around the transcript, and the keys that press them.

function connectControls({ player, speakers, reader, search, timeline }) {
  const SKIP_SECONDS = 5;
  const speed = byId("speed");

  function stepSpeed(direction) {
    speed.selectedIndex = clamp(speed.selectedIndex + direction, 0, speed.length - 1);
    speed.onchange();
  }

  /** Going back restarts the passage, unless it has only just begun. */
  function stepPassage(direction) {
    const heard = passages.filter((passage) => speakers.hears(passage.speaker));
    // Playback begins a passage at its turn, which may start later than its first word.
    const back = player.playing ? player.lastHeard(player.time - 0.7) : player.time - 0.7;
    const index = direction > 0 ? lastStarted(heard, player.time + 0.01) + 1 : lastStarted(heard, back);
    if (index < heard.length) player.seek(heard[index]?.start ?? 0);
  }

  function switchTheme() {
    const { dataset } = document.documentElement;
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = dark ? "light" : "dark";
    timeline.redraw();
  }

  function showTime() {
    const text = clock(player.time);
    byId("position").value = player.time;
    if (byId("now").textContent !== text) byId("now").textContent = byId("position").ariaValueText = text;
  }

  const buttons = {
    play: () => player.toggle(),
    back: () => player.skip(-SKIP_SECONDS),
    forward: () => player.skip(SKIP_SECONDS),
    "zoom-in": () => timeline.zoom(2),
    "zoom-out": () => timeline.zoom(1 / 2),
    "zoom-fit": () => timeline.zoom(0),
    theme: switchTheme,
  };
  const keys = {
    " ": buttons.play,
    arrowleft: buttons.back,
    arrowright: buttons.forward,
    arrowup: () => stepPassage(-1),
    arrowdown: () => stepPassage(1),
    "[": () => stepSpeed(-1),
    "]": () => stepSpeed(1),
    "+": buttons["zoom-in"],
    "=": buttons["zoom-in"],
    "-": buttons["zoom-out"],
    0: buttons["zoom-fit"],
    "/": () => byId("query").select(),
    n: () => search.step(1),
    p: () => search.step(-1),
    f: () => reader.follow(),
    "?": () => byId("help").togglePopover(),
  };

  for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
  speed.onchange = () => (player.speed = Number(speed.value));
  byId("position").max = duration;
  byId("position").oninput = (event) => player.seek(event.target.valueAsNumber);
  byId("length").textContent = clock(duration);
  byId("now").style.minWidth = `${clock(duration).length - 0.5}ch`;
  player.addEventListener("time", showTime);
  showTime();

  addEventListener("keydown", (event) => {
    const action = keys[event.key?.toLowerCase()];
    const shortcut =
      event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && event.key.startsWith("Arrow"));
    const own = { " ": "button", ArrowUp: "select", ArrowDown: "select" }[event.key];
    if (!action || shortcut || event.target.matches("input:not([type=range])") || (own && event.target.matches(own)))
      return;
    event.preventDefault();
    action();
  });
  // A clicked button gives the focus up, so that Space goes on meaning "play".
  addEventListener("click", (event) => {
    if (event.detail && event.target.closest("button")) byId("reader").focus({ preventScroll: true });
  });
}
