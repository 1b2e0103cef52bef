# A 3-D Fourier transform on every core of the machine, cut into pencils.
# metrics: step_s.
cutthrough: 1
description: A 3-D FFT of 512 x 512 x 512 points, with its two transposes
workload: {kind: fft, grid: [512, 512, 512]}
