// A page that polls must not look alive when its server is gone or failing.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  document.querySelector("#unreachable").hidden = xhr.status > 0 && xhr.status < 500;
});

// A list that refreshes itself waits while someone is working in it.
document.addEventListener("htmx:beforeSwap", (event) => {
  const list = event.detail.target;
  const typing = list.contains(document.activeElement) && document.activeElement.matches("input, select");
  const typed = [...list.querySelectorAll("input")].some((input) => input.value !== input.defaultValue);
  if (typing || typed || list.querySelector("input:checked")) event.preventDefault();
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
