// The wording and the buttons for hearing one lane alone.

const soloKind = (lane) => (lane.tracks.length ? "separated voice" : "turns in the recording, overlap included");

function soloButton(onclick) {
  return Object.assign(byId("solo-button").content.firstChild.cloneNode(true), { onclick });
}

function labelSoloButton(button, lane, pressed) {
  button.title = button.ariaLabel = `Hear only ${lane.name}: ${soloKind(lane)}`;
  button.ariaPressed = String(pressed);
  button.disabled = !lane.spans.length && !pressed;
  button.classList.toggle("separated", lane.tracks.length > 0);
}

function showSolo(lane) {
  const parts = lane ? ["Hearing only ", element("bdi", {}, lane.name), `: ${soloKind(lane)}`] : [];
  byId("solo").replaceChildren(...parts);
}
