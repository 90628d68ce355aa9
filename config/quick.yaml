# Every rule, formulation and noise law, at a size that proves the workflow and little else.
name: quick
seeds: 1
draws: 4000
test_draws: 50
sizes: {train: 80, validation: 60, test: 100}
datasets:
  - {geometry: overlapping, n: 10}
  - {geometry: overlapping, n: 2, noises: [uniform_box]}
  - {geometry: wdbc, noises: [gaussian]}
grid:
  C: [0.1, 1]
  eta: [0.5, 1]
  epsilon: [0.05, 0.18, 0.24]
regimes:
  datasets: [{geometry: overlapping, n: 10}, {geometry: wdbc}]
  levels: [0.3, 1.5]
  shapes: [by_feature, by_value]
  repeats: 2
  train: 80
  held_out: 200
baselines:
  forest: {params: {n_estimators: 10}}
experiments:
  draws: 50000
  repeats: 2
  replicates: [3, 30]
  variances: [0.111111111111, 0.333333333333]
  nonlinear_points: 100
  nonlinear_draws: 1000
