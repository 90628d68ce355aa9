name: paper
seeds: 10
draws: 100000
datasets:
  - {geometry: overlapping, n: 2}
  - {geometry: overlapping, n: 10}
  - {geometry: overlapping, n: 5, noises: [uniform_box]}
  - {geometry: overlapping, n: 20, noises: [uniform_box]}
  - {geometry: overlapping, n: 50, noises: [uniform_box]}
  - {geometry: separable, n: 10, noises: [uniform_box]}
  - {geometry: imbalanced, n: 10, noises: [uniform_box]}
  - {geometry: wdbc, noises: [gaussian, uniform_box]}
grid:
  C: [0.001, 0.01, 0.1, 1, 10]
  eta: [0.25, 0.5, 1, 1.25]
  epsilon: [0.001, 0.01, 0.05, 0.1, 0.18, 0.24, 0.4]
  p: [1, 2, .inf]
regimes:
  levels: [0.1, 0.5, 1, 2]
  repeats: 8
experiments:
  draws: 1000000
  replicates: [2, 3, 5, 10, 30, 100, 300, 1000]
  nonlinear_points: 1000
  nonlinear_draws: 20000
