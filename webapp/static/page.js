// A button with data-confirm asks before its form is sent.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A checkbox with data-all ticks every box of that name in its form.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.all) return;
  for (const box of target.form.elements) if (box.name === target.dataset.all) box.checked = target.checked;
});

// A page that polls must not look alive when its server is gone.
document.addEventListener("htmx:afterRequest", (event) => {
  document.querySelector("#unreachable").hidden = event.detail.xhr.status > 0;
});

document.addEventListener("click", async ({ target }) => {
  const source = document.getElementById(target.dataset.copyFrom);
  if (!source) return;
  source.select();
  await navigator.clipboard?.writeText(source.value);
  target.textContent = navigator.clipboard ? "Copied" : "Now press Ctrl-C";
});

// A list that refreshes itself waits while someone is working in it.
document.addEventListener("htmx:beforeSwap", (event) => {
  const list = event.detail.target;
  const typing = list.contains(document.activeElement) && document.activeElement.matches("input, select");
  if (typing || list.querySelector("input:checked")) event.preventDefault();
});
