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
  noise: 0.15 # the noise's mean deviation, where a class or a feature has 1; or a list of levels

# Each is a geometry, or a table of your own: {file: mine.csv, label: grape}, with any option of
# read_table. Without `noises`, every law is used that can keep what a table states.
# geometry: separable, overlapping, imbalanced (these take n); wine, heart, ionosphere, sonar,
# wdbc_values; wdbc and fermi (these have real error bars).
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

# Test error over the noise's level and shape, with every method tuned alike.
regimes:
  datasets: # as above. An empty list skips the regimes
    - {geometry: overlapping, n: 10}
    - {geometry: imbalanced, n: 10}
    - {geometry: wine}
    - {geometry: wdbc_values}
    - {geometry: heart}
    - {geometry: ionosphere}
    - {geometry: sonar}
    - {geometry: wdbc, repeats: 20} # real error bars are one regime, so they need more repeats
    - {geometry: fermi, repeats: 20}
  levels: [0.1, 0.5, 2] # the noise's median deviation
  shapes: [equal, by_feature, by_value, correlated]
  training: [exact, noisy] # true values with noise to come, or observations
  repeats: 3
  methods: null # a list such as [ball, deconvolved gaussian], or null for the usual and the plugins
  grid: # searched one parameter at a time
    C: [0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000]
    epsilon: [0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.999, 1]
    eta: [0, 0.003, 0.01, 0.03, 0.1, 0.3, 1]
  train: 200 # points, or half of a table
  held_out: 1000 # observations to tune on, and as many to test on
  epsilon: 0.1 # a test point is certified if it is right, and its flip_bound is at most this

# The regimes' other methods: any scikit-learn classifier, with fixed `params` and a `grid` to tune.
# `forest: null` leaves that one out.
baselines:
  noisy_copies:
    estimator: rsvm.selection.baselines.NoisyCopies
    grid: {C: [0.0001, 0.001, 0.01, 0.1, 1, 10, 1000]}
  forest:
    estimator: sklearn.ensemble.RandomForestClassifier
    grid: {min_samples_leaf: [1, 5, 25]}

# Where a table or figure needs one value, it takes this one, or the nearest that the study has.
focus:
  {dataset: overlapping_10, noise: uniform_box, level: 0.15, shape: by_value, C: 1, eta: 1, epsilon: 0.1}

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
  panels: {} # likewise, in your order: {violation_epsilon: [gaussian, two_point], clearance: [10]}
  colours: {} # such as {chebyshev: crimson, forest: "#117733"}

# What the figures, the report and the Markdown and LaTeX tables call things. CSV keeps the names.
labels:
  nominal: Plain SVM
  best_case: Best case
  ball: Ball
  ball_lp: Ball LP
  interval: Box
  polyhedral: Polytope
  chebyshev: Chebyshev
  chebyshev_box: Chebyshev in box
  bernstein: Bernstein
  bernstein_box: Bernstein in box
  chernoff: Chernoff
  gaussian: Gaussian
  expected_hinge: Expected hinge
  deconvolved nominal: Deconvolved SVM
  deconvolved chebyshev: Deconvolved Chebyshev
  noisy_copies: Logistic on copies
  forest: Random forest
  shortcut: Bernstein, ν = 1
  quantile: True quantile
  uniform_box: Uniform box
  uniform_ball: Uniform ball
  beta_box: Skewed beta
  two_point: Two-point
  comonotone: Comonotone
  correlated: Correlated
  equal: Equal
  by_feature: By feature
  by_value: By value
  stated: Real error bars
  exact: Exact
  noisy: Noisy
  overlapping: Overlapping
  imbalanced: Imbalanced
  separable: Separable
  wdbc: WDBC
  wdbc_values: WDBC values
  wine: Wine
  heart: Heart
  ionosphere: Ionosphere
  sonar: Sonar
  fermi: Fermi
  moons: Moons
  circles: Circles
