// The kinds of row. Each paints only what is in view, in time that depends on pixels, not length.
const INK = "#1a2230";

// The first index whose value is at least `least`, in ascending `values`.
export function firstFrom(values, least) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Spans {
  constructor(row) {
    Object.assign(this, { height: row.items.some((item) => item[2]) ? 22 : 16 }, row);
    let latest = -Infinity;
    this.reach = Float64Array.from(row.items, (item) => (latest = Math.max(latest, item[1])));
  }

  paint(pen, view, top) {
    let painted = -Infinity;
    pen.strokeStyle = this.colour;
    pen.setLineDash(this.estimated ? [3, 2] : []);
    for (let index = firstFrom(this.reach, view.start); index < this.items.length; index++) {
      const [start, end, label] = this.items[index];
      if (start > view.end) break;
      const left = Math.max(view.x(start), view.left - 2);
      const width = Math.min(view.x(end), view.right + 2) - left;
      if (width < 4) {
        // Thousands of slivers share a pixel when zoomed out.
        if (left + width > painted) {
          pen.fillStyle = this.colour;
          pen.fillRect(left, top + 2, Math.max(width, start === end ? 3 : 1), this.height - 4);
          painted = left + Math.max(width, 1);
        }
        continue;
      }
      pen.fillStyle = `${this.colour}30`;
      pen.fillRect(left, top + 2, width, this.height - 4);
      pen.strokeRect(left + 0.5, top + 2.5, width - 1, this.height - 5);
      const letters = Math.floor((width - 2) / 4.8);
      if (label && letters > 0) {
        pen.fillStyle = INK;
        pen.fillText(label.slice(0, letters), left + 3, top + this.height / 2, width - 5);
      }
    }
    pen.setLineDash([]);
  }

  describe(time, slack) {
    for (let index = firstFrom(this.reach, time - slack); this.items[index]?.[0] <= time + slack; index++) {
      const [start, end, label] = this.items[index];
      if (end >= time - slack) return `${label} (${start} to ${end} s${this.estimated ? ", estimated" : ""})`;
    }
  }
}

// Levels run from 1 to 255, with 0 for missing. Each layer holds the extremes of pairs below it.
class Curve {
  constructor(row) {
    Object.assign(this, { height: 48 }, row);
    const text = atob(row.levels);
    const levels = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    this.layers = [[levels, levels]];
    while (this.layers.at(-1)[0].length > 500) {
      const [lows, highs] = this.layers.at(-1);
      const half = new Uint8Array(Math.ceil(lows.length / 2));
      const lower = (a, b) => (a && b ? Math.min(a, b) : a || b);
      this.layers.push([
        half.map((_, n) => lower(lows[2 * n], lows[2 * n + 1])),
        half.map((_, n) => Math.max(highs[2 * n], highs[2 * n + 1] ?? 0)),
      ]);
    }
  }

  paint(pen, view, top) {
    const perPixel = ((view.end - view.start) * this.rate) / (view.right - view.left);
    const depth = Math.min(Math.max(Math.floor(Math.log2(perPixel)), 0), this.layers.length - 1);
    const [lows, highs] = this.layers[depth];
    const rate = this.rate / 2 ** depth;
    const y = (level) => top + this.height - 3 - ((level - 1) / 254) * (this.height - 6);
    const last = Math.min(Math.ceil((view.end - this.first) * rate), lows.length - 1);
    const step = Math.max(view.x(1 / rate) - view.x(0), 1);
    pen.fillStyle = this.colour;
    for (let n = Math.max(Math.floor((view.start - this.first) * rate), 0); n <= last; n++) {
      if (!highs[n]) continue;
      const x = view.x(this.first + n / rate);
      if (this.kind === "wave") {
        const size = Math.max((highs[n] / 255) * (this.height - 4), 1);
        pen.fillRect(x, top + (this.height - size) / 2, step + 0.3, size);
      } else {
        const low = this.kind === "area" ? 1 : lows[n];
        pen.fillRect(x, y(highs[n]) - 0.75, step + 0.3, y(low) - y(highs[n]) + 1.5);
      }
    }
    if (this.threshold !== undefined) {
      pen.fillStyle = "#a8321a";
      pen.fillRect(view.left, y(1 + 254 * Math.min((this.threshold - this.low) / (this.high - this.low), 1)), view.right, 1);
    }
  }

  describe(time) {
    const level = this.layers[0][0][Math.round((time - this.first) * this.rate)];
    if (level) return (this.low + ((level - 1) / 254) * (this.high - this.low)).toPrecision(3);
  }
}

export const makeRow = (row) => (row.kind === "spans" ? new Spans(row) : new Curve(row));
