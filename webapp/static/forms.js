// What every form does, without asking for it.
(() => {
  const edited = new Set(); // forms with changes that have not been sent
  const sent = new Set();

  function reveal(element) {
    for (let group = element.closest("details"); group; group = group.parentElement.closest("details")) group.open = true;
  }

  // A button with data-confirm asks first. A second click, while the answer is awaited, is ignored.
  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    const question = submitter?.dataset.confirm;
    if (event.defaultPrevented) return edited.delete(form); // its own script sends it
    if (sent.has(form) || (question && !confirm(question))) return event.preventDefault();
    edited.delete(form);
    if (form.method !== "post") return;
    sent.add(form);
    setTimeout(() => sent.delete(form), 2000); // the user may have stopped the page from loading
  });

  document.addEventListener("input", ({ target: { form } }) => {
    if (form?.matches(":has(:is(input:not([type=hidden]), select, textarea) + [name^=shown-])")) edited.add(form);
  });

  addEventListener("beforeunload", (event) => {
    if ([...edited].some((form) => form.isConnected)) event.preventDefault();
  });

  document.addEventListener("change", ({ target }) => {
    if ("submitOnChange" in target.dataset) target.form.requestSubmit();
    // A checkbox with data-all ticks every box of that name in its form.
    if (!target.dataset.all) return;
    for (const box of target.form.elements) if (box.name === target.dataset.all) box.checked = target.checked;
  });

  // After Back, a choice of what to show must again be what is shown. Browsers restore it late.
  addEventListener("pageshow", () => {
    sent.clear();
    setTimeout(() => {
      for (const form of document.forms) if (form.method === "get") form.reset();
      for (const select of document.querySelectorAll("select[data-submit-on-change]")) {
        for (const option of select.options) option.selected = option.defaultSelected;
      }
    });
  });

  // A browser cannot point at a wrong field inside a closed group.
  document.addEventListener("invalid", ({ target }) => reveal(target), true);
  document.querySelectorAll(".errorlist").forEach(reveal);

  const problems = document.querySelector("#problems");
  for (const field of problems ? document.querySelectorAll("[autofocus]") : []) field.autofocus = false;
  problems?.focus();
  problems?.addEventListener("click", (event) => {
    const target = event.target.hash && document.getElementById(event.target.hash.slice(1));
    if (!target) return;
    event.preventDefault();
    target.scrollIntoView({ block: "center" });
    (target.querySelector("input") ?? target).focus();
  });
})();
