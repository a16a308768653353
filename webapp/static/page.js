// A page that polls must not look alive when its server is gone or failing.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  document.querySelector("#unreachable").hidden = xhr.status > 0 && xhr.status < 500;
});

// A list that refreshes itself waits while someone is typing in it, and keeps their ticks and text.
const identity = (input) => `${input.name} ${input.type === "checkbox" ? input.value : ""}`;
const controlsOf = (list) => [...list.querySelectorAll("input:not([type=hidden]), select")];
let before = new Map();
let focused;
document.addEventListener("htmx:beforeSwap", (event) => {
  const list = event.detail.target;
  focused = list.contains(document.activeElement) ? document.activeElement : undefined;
  if (focused?.matches("input:not([type=checkbox]), select")) return event.preventDefault();
  before = new Map(controlsOf(list).map((input) => [identity(input), input]));
});
document.addEventListener("htmx:afterSwap", () => {
  for (const input of controlsOf(document.querySelector("main"))) {
    const earlier = before.get(identity(input));
    if (!earlier || earlier.isConnected) continue;
    Object.assign(input, { checked: earlier.checked, value: earlier.value });
    if (earlier === focused) input.focus({ preventScroll: true });
  }
  before.clear();
});

document.addEventListener("click", async ({ target }) => {
  const source = document.getElementById(target.dataset.copyFrom);
  if (!source) return;
  source.select();
  await navigator.clipboard?.writeText(source.value);
  target.textContent = navigator.clipboard ? "Copied" : "Now press Ctrl-C";
});

// The server writes times in UTC.
const localTime = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});
function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) time.textContent = localTime.format(new Date(time.dateTime));
}
showLocalTimes();
document.addEventListener("htmx:afterSwap", showLocalTimes);
