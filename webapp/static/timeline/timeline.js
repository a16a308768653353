// A session's rows on one zoomable time axis, in step with its recordings.
import { Clock } from "./clock.js";
import { makeRow } from "./rows.js";

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#a8558a", "#b87800", "#434d5f"];
const FIRST_GROUPS = ["Coder agreement", "Predictions", "Likeliest hidden state", "Other models", "Sound", "Tracks", "Target"];
const TICKS = [0.01, 0.05, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
const [AXIS, HEADING, SHORTEST_VIEW] = [22, 22, 0.3];
const EXAMPLE_VIEW = 12; // seconds around the time that the address names as t

function clockText(time, decimals) {
  const scale = 10 ** decimals;
  const seconds = Math.round(time * scale) / scale;
  const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(seconds / 60)}:${rest}`;
}

// The server's answer. A failure throws a sentence for the user.
async function request(url, headers) {
  const response = await fetch(url, { headers, redirect: "manual" }).catch(() => {
    throw new Error("The server cannot be reached. Reload the page to try again.");
  });
  if (response.type === "opaqueredirect") throw new Error("You are no longer signed in. Reload the page to sign in again.");
  if ([403, 404].includes(response.status)) throw new Error("It has been deleted, or you no longer have access to it.");
  if (!response.ok) throw new Error("The server failed. Reload the page to try again.");
  return response;
}

// The server's JSON, waited for while it answers 202.
export async function fetchJson(url, onWait) {
  let response;
  while ((response = await request(url)).status === 202) {
    onWait?.();
    await new Promise((resume) => setTimeout(resume, 400));
  }
  return response.json();
}

export class Timeline extends EventTarget {
  rows = [];
  bands = []; // stretches of time that are shaded behind every row
  #scheduled = false;

  constructor(root) {
    super();
    this.part = (selector) => root.querySelector(selector);
    this.canvas = this.part(".tracks");
    this.duration = Number(root.dataset.duration);
    this.view = { start: 0, end: Math.min(this.duration, 30) };
    this.view.x = (time) => this.view.left + (time - this.view.start) * this.#scale();
    this.clock = new Clock([...root.querySelectorAll("video, audio")], this.duration, (element) => this.#explain(element));
    this.#listen();
    new ResizeObserver(() => this.redraw()).observe(root);
    this.loaded = this.#load([root.dataset.rows, root.dataset.more].filter(Boolean));
    const wanted = Number.parseFloat(new URLSearchParams(location.search).get("t"));
    if (Number.isFinite(wanted)) {
      this.clock.seek(wanted);
      this.show(wanted - EXAMPLE_VIEW / 2, EXAMPLE_VIEW);
    }
  }

  note(text) {
    const notice = Object.assign(document.createElement("p"), { className: "notice warning", role: "alert", textContent: text });
    this.part(".notes").append(notice);
  }

  say(text) {
    this.part(".status").textContent = text;
  }

  // A player reports a refused request just as it does an unknown format.
  async #explain({ src, dataset: { name } }) {
    try {
      await request(src, { Range: "bytes=0-0" });
      this.note(`This browser cannot play ${name}. The timeline works without it.`);
    } catch (error) {
      this.note(`${name} could not be loaded. ${error.message}`);
    }
  }

  async #load(urls) {
    let answer;
    try {
      for (const url of urls) {
        answer = await fetchJson(url, () => this.say("The workers are extracting the cues…"));
        answer.notes?.forEach((text) => this.note(text));
        this.setRows([...this.rows, ...answer.rows.map(makeRow)]);
      }
    } catch (error) {
      this.note(`The timeline could not be loaded. ${error.message}`);
    }
    this.say("");
    return answer;
  }

  setRows(rows) {
    const rank = (group) => (FIRST_GROUPS.indexOf(group) + 1 || FIRST_GROUPS.length + 1);
    this.groups = [...new Set(rows.map((row) => row.group))].sort((a, b) => rank(a) - rank(b));
    this.rows = this.groups.flatMap((group) => rows.filter((row) => row.group === group));
    this.height = AXIS;
    this.rows.forEach((row, n) => {
      row.heads = row.group !== this.rows[n - 1]?.group;
      row.top = this.height + (row.heads ? HEADING : 0);
      row.colour ??= COLOURS[this.groups.indexOf(row.group) % COLOURS.length];
      this.height = row.top + row.height;
    });
    this.canvas.textContent = this.rows.map((row) => `${row.group}: ${row.name}`).join("; ");
    this.redraw();
  }

  #scale() {
    return (this.view.right - this.view.left) / (this.view.end - this.view.start);
  }

  #timeAt(event) {
    return this.view.start + (event.offsetX - this.view.left) / this.#scale();
  }

  show(start, length = this.view.end - this.view.start) {
    length = Math.min(Math.max(length, SHORTEST_VIEW), this.duration);
    this.view.start = Math.min(Math.max(start, 0), this.duration - length);
    this.view.end = this.view.start + length;
    this.redraw();
  }

  zoom(factor, around = Math.min(Math.max(this.clock.now(), this.view.start), this.view.end)) {
    const length = Math.max((this.view.end - this.view.start) * factor, SHORTEST_VIEW);
    this.show(around - ((around - this.view.start) * length) / (this.view.end - this.view.start), length);
  }

  goTo(time) {
    this.clock.seek(time);
    const { start, end } = this.view;
    this.show(time < start || time > end ? time - (end - start) / 2 : start);
  }

  #listen() {
    const length = () => this.view.end - this.view.start;
    const actions = {
      play: () => (this.clock.toggle(), this.redraw()),
      "zoom-in": () => this.zoom(0.5),
      "zoom-out": () => this.zoom(2),
      all: () => this.show(0, this.duration),
    };
    for (const [name, action] of Object.entries(actions)) this.part(`[data-do=${name}]`).onclick = action;
    this.part("[data-do=hear]")?.addEventListener("change", ({ target }) => this.clock.hear(Number(target.value)));
    const keys = {
      " ": actions.play,
      "+": actions["zoom-in"],
      "=": actions["zoom-in"],
      "-": actions["zoom-out"],
      ArrowLeft: () => this.goTo(this.clock.now() - length() / 10),
      ArrowRight: () => this.goTo(this.clock.now() + length() / 10),
      Home: () => this.goTo(0),
      End: () => this.goTo(this.duration),
    };
    this.canvas.onkeydown = (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    };
    this.canvas.onwheel = (event) => {
      const sideways = event.shiftKey ? event.deltaY || event.deltaX : event.deltaX;
      if (event.ctrlKey || event.metaKey) this.zoom(2 ** (Math.max(-50, Math.min(event.deltaY, 50)) / 100), this.#timeAt(event));
      else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) this.show(this.view.start + sideways / this.#scale());
      else return;
      event.preventDefault();
    };
    let press;
    this.canvas.onpointerdown = (event) => {
      press = { x: event.offsetX, start: this.view.start };
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => {
      if (press && (press.dragged ||= Math.abs(event.offsetX - press.x) > 4))
        this.show(press.start + (press.x - event.offsetX) / this.#scale());
      const row = this.rows.find((each) => event.offsetY >= each.top && event.offsetY < each.top + each.height);
      const found = event.offsetX > this.view.left && row?.describe(this.#timeAt(event), 2 / this.#scale());
      this.canvas.title = row ? `${row.name}${found ? `: ${found}` : ""}` : "";
    };
    this.canvas.onpointercancel = () => (press = undefined);
    this.canvas.onpointerup = (event) => {
      if (press && !press.dragged && event.offsetX >= this.view.left) {
        this.goTo(this.#timeAt(event));
        this.dispatchEvent(new CustomEvent("point", { detail: this.#timeAt(event) }));
      }
      press = undefined;
    };
    const overview = this.part(".overview");
    overview.onpointerdown = overview.onpointermove = (event) => {
      const share = (event.offsetX - this.view.left) / (this.view.right - this.view.left);
      if (event.buttons) this.show(share * this.duration - length() / 2);
    };
  }

  redraw() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      const now = this.clock.now();
      if (this.clock.playing && (now > this.view.end || now < this.view.start - 0.5)) this.show(now);
      this.#scheduled = false;
      this.paint(now);
      this.dispatchEvent(new CustomEvent("time", { detail: now }));
      if (this.clock.playing) this.redraw();
    });
  }

  #pen(canvas, height) {
    const size = [canvas.clientWidth, height].map((pixels) => Math.round(pixels * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    canvas.style.height = `${height}px`;
    const pen = canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, canvas.clientWidth, height);
    return Object.assign(pen, { font: "11px Inter, system-ui, sans-serif", textBaseline: "middle" });
  }

  paint(now) {
    const { view } = this;
    view.right = this.canvas.clientWidth;
    view.left = Math.min(190, view.right * 0.3);
    this.part("[data-do=play]").textContent = this.clock.playing ? "Pause" : "Play";
    this.part(".clock").textContent = clockText(now, 1);
    this.#paintOverview(now);
    const height = (this.height ?? AXIS) + 4;
    const pen = this.#pen(this.canvas, height);
    const tick = TICKS.find((seconds) => seconds * this.#scale() > 70) ?? TICKS.at(-1);
    for (let n = Math.ceil(view.start / tick); n * tick <= view.end; n++) {
      pen.fillStyle = "#e8eaee";
      pen.fillRect(view.x(n * tick), 4, 1, height);
      pen.fillStyle = "#566175";
      pen.fillText(clockText(n * tick, tick < 0.1 ? 2 : tick < 1 ? 1 : 0), view.x(n * tick) + 4, 11);
    }
    pen.fillStyle = "#6b728030";
    for (const [start, end] of this.bands) pen.fillRect(view.x(start), AXIS, view.x(end) - view.x(start), height);
    for (const row of this.rows) row.paint(pen, view, row.top);
    pen.fillStyle = "#111827";
    pen.fillRect(view.x(now) - 1, 0, 2, height);
    pen.clearRect(0, 0, view.left - 1, height);
    for (const row of this.rows) {
      pen.fillStyle = "#1a2230";
      pen.fillText(row.name, 8, row.top + row.height / 2, view.left - 14);
      if (!row.heads) continue;
      pen.save();
      pen.font = "600 12px Inter, system-ui, sans-serif";
      pen.fillText(row.group, 0, row.top - 8);
      pen.fillStyle = "#dfe3ea";
      pen.fillRect(0, row.top - HEADING + 3, view.right, 1);
      pen.restore();
    }
  }

  #paintOverview(now) {
    const { left, right, start, end } = this.view;
    const pen = this.#pen(this.part(".overview"), 18);
    const x = (time) => left + (time / this.duration) * (right - left);
    const bar = (colour, from, to) => ((pen.fillStyle = colour), pen.fillRect(x(from), 3, Math.max(x(to) - x(from), 2), 12));
    bar("#eceef3", 0, this.duration);
    bar("#9cc5e6", start, end);
    bar("#111827", now, now);
    pen.fillStyle = "#566175";
    pen.fillText("Part shown", 0, 9);
  }
}
