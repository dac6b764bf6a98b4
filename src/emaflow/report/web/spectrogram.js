// A wide-band spectrogram. Only the part in sight is computed, so it is sharp at any zoom and costs the file nothing.

const AUDIO_RATE_HZ = 16000;
const FFT_SIZE = 256;
const SHOWN_BINS = 112;
const TOP_HZ = (SHOWN_BINS * AUDIO_RATE_HZ) / FFT_SIZE;
const RANGE_DB = 52;
const HANN = Float32Array.from({ length: 96 }, (_, index) => Math.sin((Math.PI * (index + 0.5)) / 96) ** 2);
const [COSINES, SINES] = [Math.cos, Math.sin].map((wave) =>
  Float32Array.from({ length: FFT_SIZE / 2 }, (_, index) => wave((-2 * Math.PI * index) / FFT_SIZE)),
);
const BIT_REVERSED = Array.from({ length: FFT_SIZE }, (_, index) =>
  parseInt([...index.toString(2).padStart(8, "0")].reverse().join(""), 2),
);

class Spectrogram {
  constructor(canvas, samples) {
    Object.assign(this, { canvas, samples });
    const length = samples.length / AUDIO_RATE_HZ;
    const peaks = Array.from({ length: 500 }, (_, step) => Math.max(...this.spectrumAt((length * step) / 500)));
    this.black = Math.max(peaks.sort((one, other) => other - one)[5], RANGE_DB);
  }

  // In dB, from 0 Hz up, after pre-emphasis.
  spectrumAt(time) {
    const [real, imaginary] = [new Float32Array(FFT_SIZE), new Float32Array(FFT_SIZE)];
    const first = Math.round(time * AUDIO_RATE_HZ) - HANN.length / 2;
    HANN.forEach((weight, index) => {
      real[BIT_REVERSED[index]] = weight * (this.samples[first + index] - 0.95 * this.samples[first + index - 1] || 0);
    });
    for (let half = 1; half < FFT_SIZE; half *= 2) {
      for (let start = 0; start < FFT_SIZE; start += 2 * half) {
        for (let low = start; low < start + half; low++) {
          const high = low + half;
          const turn = ((low - start) * FFT_SIZE) / (2 * half);
          const turnedReal = real[high] * COSINES[turn] - imaginary[high] * SINES[turn];
          const turnedImaginary = real[high] * SINES[turn] + imaginary[high] * COSINES[turn];
          real[high] = real[low] - turnedReal;
          imaginary[high] = imaginary[low] - turnedImaginary;
          real[low] += turnedReal;
          imaginary[low] += turnedImaginary;
        }
      }
    }
    return real.subarray(0, SHOWN_BINS).map((part, bin) => 10 * Math.log10(part ** 2 + imaginary[bin] ** 2 + 1e-3));
  }

  draw(from, span, columns) {
    const image = new ImageData(columns, SHOWN_BINS);
    for (let column = 0; column < columns; column++) {
      this.spectrumAt(from + ((column + 0.5) * span) / columns).forEach((level, bin) => {
        const darkness = clamp(1 + (level - this.black) / RANGE_DB, 0, 1) ** 1.4;
        image.data[4 * ((SHOWN_BINS - 1 - bin) * columns + column) + 3] = 255 * darkness;
      });
    }
    Object.assign(this.canvas, { width: columns, height: SHOWN_BINS });
    this.canvas.getContext("2d").putImageData(image, 0, 0);
  }
}
