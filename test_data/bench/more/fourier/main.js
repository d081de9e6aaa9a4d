// Signal processing: window N frames of a noisy tone, take each one's FFT, and follow the strongest frequency.

"use strict";

const SIZE = 1024;
const cosTable = new Float64Array(SIZE);
const sinTable = new Float64Array(SIZE);
const hann = new Float64Array(SIZE);
let noiseState = 1;

function setup() {
  for (let i = 0; i < SIZE; i++) {
    const angle = (2 * Math.PI * i) / SIZE;
    cosTable[i] = Math.cos(angle);
    sinTable[i] = Math.sin(angle);
    hann[i] = 0.5 - 0.5 * Math.cos(angle);
  }
}

function noise() {
  noiseState = (noiseState * 16807) % 2147483647;
  return noiseState / 2147483647 - 0.5;
}

/**
 * Radix 2, in place.
 * @param {Float64Array} re @param {Float64Array} im @param {number} n
 */
function fft(re, im, n) {
  for (let i = 1, j = 0; i < n; i++) {
    let m = n >> 1;
    while (j >= m) {
      j -= m;
      m >>= 1;
    }
    j += m;
    if (i < j) {
      const tr = re[i];
      const ti = im[i];
      re[i] = re[j];
      im[i] = im[j];
      re[j] = tr;
      im[j] = ti;
    }
  }

  for (let half = 1; half < n; half *= 2) {
    const stride = n / (2 * half);
    for (let start = 0; start < n; start += 2 * half) {
      for (let k = 0; k < half; k++) {
        const wr = cosTable[k * stride];
        const wi = -sinTable[k * stride];
        const a = start + k;
        const b = a + half;
        const xr = re[b] * wr - im[b] * wi;
        const xi = re[b] * wi + im[b] * wr;
        re[b] = re[a] - xr;
        im[b] = im[a] - xi;
        re[a] += xr;
        im[a] += xi;
      }
    }
  }
}

/** @param {number} frames */
function main(frames) {
  const n = SIZE;
  let peakSum = 0;
  let levelSum = 0;
  setup();

  for (let frame = 0; frame < frames; frame++) {
    const tone = 20 + ((frame * 7) % 400);
    const re = new Float64Array(n);
    const im = new Float64Array(n);
    for (let i = 0; i < n; i++) re[i] = (sinTable[(i * tone) % n] + 3 * noise()) * hann[i];
    fft(re, im, n);

    let peak = 0;
    let peakLevel = 0;
    for (let i = 1; i < n / 2; i++) {
      const level = Math.sqrt(re[i] * re[i] + im[i] * im[i]);
      if (level > peakLevel) {
        peakLevel = level;
        peak = i;
      }
    }
    peakSum += peak;
    levelSum += peakLevel;
  }
  console.log(`peaks ${peakSum}`);
  console.log(`level ${Math.trunc(levelSum)}`);
}

main(Number(process.argv[2]));
