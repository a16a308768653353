// An experiment's timeline: marks hits, misses and false alarms at the chosen expressiveness.
import { Head } from "./head.js";
import { makeRow } from "./rows.js";
import { Timeline } from "./timeline.js";

const COLOURS = { hits: "#009e73", misses: "#0072b2", "false alarms": "#d55e00" };

function reaching(candidates, level) {
  return candidates.filter(([, height]) => height >= level).map(([time]) => time).sort((a, b) => a - b);
}

// It nods when it decides to, and then rests. Only results from release 0.1.0 have a delay.
function liveNods(live, level) {
  const nods = [];
  for (const time of reaching(live.peaks, level)) {
    if (!(time + live.delay - nods.at(-1) < live.rest - 1e-6)) nods.push(time + live.delay);
  }
  return nods;
}

// With windows of one length, pairing in order of time gives as many hits as any pairing.
function outcomes({ peaks, onsets, window: [before, after] }, level) {
  const found = { hits: [], misses: [], "false alarms": [] };
  let next = 0;
  for (const time of reaching(peaks, level)) {
    while (onsets[next] + after + 1e-9 < time) found.misses.push(onsets[next++]);
    const hit = onsets[next] - before - 1e-9 <= time;
    found[hit ? "hits" : "false alarms"].push(time);
    next += hit;
  }
  found.misses.push(...onsets.slice(next));
  return found;
}

function replay(timeline, session) {
  const { peaks, live, onsets, window: [before, after] } = session;
  const slider = document.querySelector("#expressiveness");
  const curves = timeline.rows;
  const main = curves.find((row) => row.group === "Predictions");
  const validated = main.threshold;
  const heads = Object.fromEntries([...document.querySelectorAll("[data-head]")].map((each) => [each.dataset.head, new Head(each)]));
  let marks;

  function update() {
    const level = 2 ** -slider.value;
    const factor = (1 / level).toFixed(2);
    document.querySelector("#factor").textContent = `× ${factor}`;
    slider.ariaValueText = factor;
    marks = outcomes(session, level);
    main.threshold = validated * level;
    heads.offline.nods = reaching(peaks, level);
    if (live) heads.live.nods = liveNods(live, level);
    const rows = Object.entries(marks).map(([name, times]) =>
      makeRow({ kind: "spans", group: "Predictions", name, colour: COLOURS[name], items: times.map((t) => [t, t, ""]) }),
    );
    timeline.setRows([...curves, ...rows]);
    document.querySelector("#outcome").textContent = Object.entries(marks).map(([name, times]) => `${name}: ${times.length}`).join(", ");
  }

  timeline.bands = onsets.map((onset) => [onset - before, onset + after]);
  heads.real.nods = onsets;
  timeline.addEventListener("time", ({ detail }) => Object.values(heads).forEach((head) => head.show(detail)));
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
}

const root = document.querySelector(".timeline");
const timeline = (root.timeline = new Timeline(root));
const session = await timeline.loaded;
if (session) replay(timeline, session); // if not, the timeline says why
