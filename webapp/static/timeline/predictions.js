// An experiment's timeline: marks hits, misses and false alarms at the chosen expressiveness.
import { makeRow } from "./rows.js";
import { Timeline } from "./timeline.js";

const root = document.querySelector(".timeline");
const timeline = (root.timeline = new Timeline(root));
const { peaks, onsets, window: [before, after] } = await timeline.loaded;
const slider = document.querySelector("#expressiveness");
const COLOURS = { hits: "#009e73", misses: "#0072b2", "false alarms": "#d55e00" };
const curves = timeline.rows;
const main = curves.find((row) => row.group === "Predictions");
const validated = main.threshold;
let marks;

// With windows of one length, pairing in order of time gives as many hits as any pairing.
function outcomes(level) {
  const found = { hits: [], misses: [], "false alarms": [] };
  const times = peaks.filter(([, height]) => height >= level).map(([time]) => time);
  let next = 0;
  for (const time of times.sort((a, b) => a - b)) {
    while (onsets[next] + after + 1e-9 < time) found.misses.push(onsets[next++]);
    const hit = onsets[next] - before - 1e-9 <= time;
    found[hit ? "hits" : "false alarms"].push(time);
    next += hit;
  }
  found.misses.push(...onsets.slice(next));
  return found;
}

function update() {
  const level = 2 ** -slider.value;
  marks = outcomes(level);
  main.threshold = validated * level;
  const rows = Object.entries(marks).map(([name, times]) =>
    makeRow({ kind: "spans", group: "Predictions", name, colour: COLOURS[name], items: times.map((t) => [t, t, ""]) }),
  );
  timeline.setRows([...curves, ...rows]);
  document.querySelector("#outcome").textContent = Object.entries(marks).map(([name, times]) => `${name}: ${times.length}`).join(", ");
}

timeline.bands = onsets.map((onset) => [onset - before, onset + after]);
slider.addEventListener("input", update);
update();

for (const button of document.querySelectorAll("[data-jump]")) {
  button.addEventListener("click", () => {
    const [now, times] = [timeline.clock.now(), marks[document.querySelector("#sort").value]];
    const forward = button.dataset.jump > 0;
    const target = forward ? (times.find((t) => t > now + 0.01) ?? times[0]) : (times.findLast((t) => t < now - 0.01) ?? times.at(-1));
    if (target !== undefined) timeline.goTo(target);
  });
}
