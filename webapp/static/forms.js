// What every form does, without asking for it.
(() => {
  const STORED = ":has(:is(input:not([type=hidden]), select, textarea) + [name^=shown-])";
  const touched = new Set(); // Back restores values that were saved, so differing is not enough
  const sent = new Set();
  let cameBack = "returned" in document.body.dataset && Boolean(document.querySelector(`form${STORED}`));

  function differs(control) {
    if ("submitOnChange" in control.dataset) return false;
    if (control.options) return control.selectedIndex !== Math.max([...control.options].findIndex((option) => option.defaultSelected), 0);
    if (["checkbox", "radio"].includes(control.type)) return control.checked !== control.defaultChecked;
    return "defaultValue" in control && control.value !== control.defaultValue;
  }

  const hasUnsentEdits = () => cameBack || [...touched].some((form) => form.isConnected && [...form.elements].some(differs));

  function reveal(element) {
    for (let group = element.closest("details"); group; group = group.parentElement.closest("details")) group.open = true;
  }

  // A button with data-confirm asks first. A second click, while the answer is awaited, is ignored.
  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    const question = submitter?.dataset.confirm;
    if (event.defaultPrevented) return touched.delete(form); // its own script sends it
    if (sent.has(form) || (question && !confirm(question))) return event.preventDefault();
    touched.delete(form);
    if (question) touched.clear();
    if (question || form.matches(STORED)) cameBack = false;
    if (form.method !== "post") return;
    sent.add(form);
    setTimeout(() => sent.delete(form), 2000); // the user may have stopped the page from loading
  });

  for (const kind of ["input", "click"]) {
    document.addEventListener(kind, ({ target: { form } }) => form?.matches(STORED) && touched.add(form));
  }

  addEventListener("beforeunload", (event) => hasUnsentEdits() && event.preventDefault());

  // A poll that would load the page afresh waits for the edits to be sent.
  document.addEventListener("htmx:beforeOnLoad", (event) => {
    if (!event.detail.xhr.getResponseHeader("HX-Refresh") || !hasUnsentEdits()) return;
    event.preventDefault();
    document.querySelector("#outdated").hidden = false;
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
