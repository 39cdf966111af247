// The rectangle of a drawing that its canvas shows. It follows the drawing until a hand pans or zooms.

const [SMALLEST, LARGEST_FITTED, LARGEST] = [0.1, 1.25, 3];
const MARGIN = 10; // pixels
const FOOT = 26; // kept clear for the buttons there
const clamped = (scale, most) => Math.min(Math.max(scale, SMALLEST), most);

export class Viewport {
  scale = 1;
  left = 0;
  top = 0;
  #size = { width: 600, height: 340 };
  #bounds = null;
  #isFollowing = true;

  // `changed()` is called after each change, and `resized(width)` when the frame has another.
  constructor(frame, changed, resized) {
    Object.assign(this, { frame, changed });
    this.sizer = new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width) return;
      if (contentRect.width !== this.#size.width) resized(Math.round(contentRect.width));
      this.#size = contentRect;
      if (this.#isFollowing) this.fitAgain();
      else changed();
    });
    this.sizer.observe(frame);
  }

  close() {
    this.sizer.disconnect();
  }

  get width() {
    return this.#size.width / this.scale;
  }

  get height() {
    return this.#size.height / this.scale;
  }

  // In the drawing's own pixels.
  pointAt({ clientX, clientY }) {
    const frame = this.frame.getBoundingClientRect();
    return { x: this.left + (clientX - frame.left) / this.scale, y: this.top + (clientY - frame.top) / this.scale };
  }

  holds({ left, top, width, height }) {
    return left >= this.left && top >= this.top && left + width <= this.left + this.width && top + height <= this.top + this.height;
  }

  // The drawing has changed. If it `needsFitting`, that is done unless a hand has chosen the view.
  follow(bounds, needsFitting) {
    const isFirst = !this.#bounds;
    this.#bounds = bounds;
    if (this.#isFollowing && (isFirst || needsFitting)) this.fitAgain();
    else this.changed();
  }

  fitAgain() {
    const bounds = this.#bounds;
    if (!bounds) return;
    const [width, height] = [this.#size.width - 2 * MARGIN, this.#size.height - 2 * MARGIN - FOOT];
    this.scale = clamped(Math.min(width / bounds.width, height / bounds.height), LARGEST_FITTED);
    this.left = bounds.left + (bounds.width - this.width) / 2;
    this.top = bounds.top + (bounds.height - this.height + FOOT / this.scale) / 2;
    this.#isFollowing = true;
    this.changed();
  }

  // By so many of the screen's pixels.
  pan(across, down) {
    this.left -= across / this.scale;
    this.top -= down / this.scale;
    this.#isFollowing = false;
    this.changed();
  }

  zoom(factor, { x, y } = { x: this.left + this.width / 2, y: this.top + this.height / 2 }) {
    const scale = clamped(this.scale * factor, LARGEST);
    this.left = x - ((x - this.left) * this.scale) / scale;
    this.top = y - ((y - this.top) * this.scale) / scale;
    this.scale = scale;
    this.#isFollowing = false;
    this.changed();
  }

  // Brings a component into view.
  reveal({ x, y }) {
    const [across, down] = [Math.min(60, this.width / 2), Math.min(45, this.height / 2)];
    const left = Math.max(Math.min(this.left, x - across), x + across - this.width);
    const top = Math.max(Math.min(this.top, y - down), y + down - this.height);
    if (left === this.left && top === this.top) return;
    Object.assign(this, { left, top });
    this.changed();
  }
}
