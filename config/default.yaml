# The default study. Another config file needs only the keys that differ: its mappings are merged
# into these, and its lists replace these.

name: default # results go to results/<name>/, and datasets to data/<name>/
seeds: 5
solver: auto # or native, or a CVXPY solver such as clarabel or mosek
draws: 10000 # for each training point
test_draws: 200 # for each validation and test point

sizes:
  train: 200
  validation: 300 # C is tuned on these
  test: 500
  noise: 0.15 # the mean standard deviation of the noise; each class has 1

# geometry: separable, overlapping, imbalanced or wdbc. Without `noises`, every law is used.
datasets:
  - {geometry: overlapping, n: 2}
  - {geometry: overlapping, n: 10}
  - {geometry: overlapping, n: 5, noises: [uniform_box]}
  - {geometry: overlapping, n: 20, noises: [uniform_box]}
  - {geometry: separable, n: 10, noises: [uniform_box]}
  - {geometry: imbalanced, n: 10, noises: [uniform_box]}
  - {geometry: wdbc, noises: [gaussian, uniform_box]}

formulations: null # a list of names, or null for all

grid:
  C: [0.003, 0.05, 1, 20]
  eta: [0.25, 0.5, 1, 1.25]
  epsilon: [0.01, 0.05, 0.1, 0.18, 0.24, 0.4] # 0.18 and 0.24 flank the crossing for uniform noise
  p: [2, .inf]

plugins: [] # Python files with your own formulations and noise laws
knobs: {} # their own knobs, such as {budget: {gamma: [1, 2]}}

# Where a table or figure needs one value, it takes this one, or the nearest that the study has.
focus: {dataset: overlapping_10, noise: uniform_box, C: 1, eta: 1, epsilon: 0.1}

# The experiments outside the main sweep.
experiments:
  draws: 100000 # for each point of the tightness constructions
  repeats: 10 # of the experiments on replicates and on missing pixels
  replicates: [2, 3, 5, 10, 30, 100, 1000]
  variances: [0.01, 0.03, 0.111111111111, 0.2, 0.333333333333, 0.5, 1]
  nonlinear_points: 300
  nonlinear_draws: 5000

figures:
  formats: [pdf, png] # and svg
  width: 6.9 # inches: two columns of a journal. One column is about 3.4
  font: DejaVu Sans
  font_size: 8
  dpi: 200
  models: {} # to show only some, such as {violation_epsilon: [chebyshev, bernstein]}
