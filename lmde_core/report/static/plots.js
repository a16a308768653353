// Draws each .plot from the JSON inside it, top first, letting the page paint in between.
(async () => {
  for (const element of document.querySelectorAll(".plot:has(> script)")) {
    const { data, layout } = JSON.parse(element.firstElementChild.textContent);
    if (element.clientWidth < 560) layout.legend = { ...layout.legend, orientation: "h", y: -0.25, yanchor: "top" };
    await Plotly.newPlot(element, data, layout, {
      responsive: true,
      displaylogo: false,
      modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
      toImageButtonOptions: { format: "svg", filename: element.id },
    });
    await new Promise((resume) => setTimeout(resume));
  }
})();
