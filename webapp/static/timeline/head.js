// A face that nods at given times. Its pose follows from the time alone, so seeking works too.
const NOD_SECONDS = 0.6;

export class Head {
  nods = [];

  constructor(figure) {
    this.figure = figure;
  }

  show(now) {
    const done = this.nods.filter((time) => time <= now);
    const share = (now - done.at(-1)) / NOD_SECONDS;
    const depth = share < 1 ? Math.sin(Math.PI * share) : 0;
    this.figure.classList.toggle("nodding", share < 1);
    this.figure.querySelector(".skull").setAttribute("transform", `translate(0 ${4 * depth})`);
    this.figure.querySelector(".face").setAttribute("transform", `translate(0 ${11 * depth})`);
    this.figure.querySelector("output").textContent = `${done.length} of ${this.nods.length}`;
  }
}
