// Draws each .plot from the JSON inside it, top first, letting the page paint in between.
(async () => {
  for (const element of document.querySelectorAll(".plot:has(> script)")) {
    const { data, layout } = JSON.parse(element.firstElementChild.textContent);
    if (element.clientWidth < 560) layout.legend = { ...layout.legend, orientation: "h", y: -0.25, yanchor: "top" };
    if (layout.height) element.style.height = `${layout.height}px`;
    await Plotly.newPlot(element, data, layout, {
      responsive: true,
      displaylogo: false,
      modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
    });
    await new Promise((resume) => setTimeout(resume));
  }
})();

document.addEventListener("click", ({ target }) => {
  const format = target.dataset.image;
  if (!format) return;
  const plot = target.closest(".exhibit").querySelector(".plot");
  const size = { width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? 3 : 1 };
  Plotly.downloadImage(plot, { format, filename: plot.id, ...size });
});
