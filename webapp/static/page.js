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
