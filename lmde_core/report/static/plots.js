// Draws each .plot from the JSON inside it, and opens the folded parts that a reader asks for.
const figures = new Map([...document.querySelectorAll(".plot > script")].map((json) => [json.parentElement, json.textContent]));

async function drawPlot(element) {
  const { data, layout } = JSON.parse(figures.get(element));
  if (element.clientWidth < 560) layout.legend = { ...layout.legend, orientation: "h", y: -0.25, yanchor: "top" };
  if (layout.height) element.style.height = `${layout.height}px`;
  await Plotly.newPlot(element, data, layout, {
    responsive: true,
    displaylogo: false,
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  });
  // A point's custom data is the address that it opens.
  element.on("plotly_click", ({ points: [{ customdata }] }) => customdata && location.assign(customdata));
}

// Top first, letting the page paint in between. Folded ones too, since printing does not wait.
(async () => {
  for (const element of figures.keys()) {
    await drawPlot(element);
    await new Promise((resume) => setTimeout(resume));
  }
})();

// A folded plot could not measure itself.
document.addEventListener("toggle", ({ target }) => target.open && target.querySelectorAll(".plot").forEach(drawPlot), true);

function unfold(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches("details")) target.open = true;
}
unfold(location.hash);
addEventListener("hashchange", () => unfold(location.hash));
addEventListener("beforeprint", () => document.querySelectorAll("details.folded").forEach((card) => (card.open = true)));

document.addEventListener("click", ({ target }) => {
  if (target.matches("a[href^='#']")) unfold(target.hash);
  const format = target.dataset.image;
  if (!format) return;
  const plot = target.closest(".exhibit").querySelector(".plot");
  const size = { width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? 3 : 1 };
  Plotly.downloadImage(plot, { format, filename: plot.id, ...size });
});
