// The session's time. It follows a recording where one plays, and runs by itself where none can.
const DRIFT = 0.2;

export class Clock {
  playing = false;
  #at = 0;
  #since = 0;

  constructor(media, duration, onUnplayable) {
    this.media = media;
    this.duration = duration;
    this.hear(0);
    for (const element of media) {
      const refuse = () => {
        element.hidden = true;
        onUnplayable(element);
        this.hear(media.findIndex((other) => !other.error));
      };
      if (element.error) refuse();
      else element.addEventListener("error", refuse);
    }
    this.seek(0);
  }

  hear(index) {
    this.media.forEach((element, n) => (element.muted = n !== index));
  }

  seek(time) {
    this.#at = Math.min(Math.max(time, 0), this.duration);
    this.#since = performance.now();
    this.#steer(0);
  }

  toggle() {
    this.playing = !this.playing;
    this.seek(this.playing && this.#at >= this.duration ? 0 : this.#at);
  }

  now() {
    if (!this.playing) return this.#at;
    const lead = this.media.find((element) => !element.muted && !element.paused && !element.error);
    const elapsed = (performance.now() - this.#since) / 1000;
    this.#at = lead ? lead.currentTime - lead.dataset.offset : this.#at + elapsed;
    this.#since = performance.now();
    if (this.#at >= this.duration) [this.#at, this.playing] = [this.duration, false];
    this.#steer(DRIFT);
    return this.#at;
  }

  #steer(tolerance) {
    for (const element of this.media.filter((each) => !each.error)) {
      const wanted = this.#at + Number(element.dataset.offset);
      const inside = wanted >= 0 && !(wanted >= element.duration - 0.01);
      const settled = !tolerance || !element.seeking;
      if (inside && settled && Math.abs(element.currentTime - wanted) > tolerance) element.currentTime = wanted;
      if (!this.playing || !inside) element.pause();
      else if (element.paused) element.play().catch(() => {}); // a refusal also fires "error"
    }
  }
}
