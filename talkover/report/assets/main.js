// Wiring.

const blankPage = document.documentElement.cloneNode(true);
// The server's dashboard shows the page in a frame, and keeps the speakers' names.
const ownNames = new Map(data.names);
data.names.push(...(data.given?.splice(0) ?? []));
const speakers = new Speakers();
speakers.addEventListener("change", () => {
  const given = [...speakers.names].filter(([label, name]) => name !== label && name !== ownNames.get(label));
  frameElement?.dispatchEvent(new CustomEvent("names", { detail: Object.fromEntries(given) }));
});
const player = new Player(speakers);
const reader = new Reader(player, speakers);
const search = new Search(player, reader);
const timeline = new Timeline(player, speakers, search);
new Legend(speakers);
connectCall(player);
connectExport(speakers, blankPage);
connectControls({ player, speakers, reader, search, timeline });
byId("reader").focus();

function goToMoment() {
  const time = Number(new URLSearchParams(location.hash.slice(1)).get("t"));
  if (time > 0) player.seek(time);
}
addEventListener("hashchange", goToMoment);
addEventListener("DOMContentLoaded", goToMoment);
