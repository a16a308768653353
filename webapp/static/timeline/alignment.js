// The session page: its timeline, and the buttons that fill in offsets.
import { Timeline, fetchJson } from "./timeline.js";

const root = document.querySelector(".timeline");
const timeline = (root.timeline = new Timeline(root));
const form = document.querySelector("#offsets");
const inputIn = (row) => row.querySelector("input");
let pointing;

form.addEventListener("click", ({ target }) => {
  const { value, copy, point } = target.dataset;
  const row = target.closest("tr");
  if (value) inputIn(row).value = value;
  if (copy) inputIn(row).value = inputIn(form.querySelector(`[data-digest="${copy}"]`)).value;
  if (!point) return;
  pointing = { input: inputIn(row), url: point };
  timeline.say("Click on the waveform, just before the beep.");
  root.scrollIntoView();
});

timeline.addEventListener("point", async ({ detail: time }) => {
  if (!pointing) return;
  const { input, url } = pointing;
  const offset = Number(input.defaultValue);
  let beep;
  try {
    ({ beep } = await fetchJson(`${url}?since=${time + offset}`));
  } catch (error) {
    return timeline.say(`The beep could not be looked for. ${error.message}`);
  }
  if (beep === null) return timeline.say("No sudden sound follows within 3 s. Click again, closer to it.");
  pointing = undefined;
  input.value = beep;
  timeline.goTo(beep - offset);
  timeline.say(`The beep is at ${beep} s in the file. Save the offsets below to use it.`);
});
