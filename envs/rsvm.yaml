# For `snakemake --sdm conda`, from a checkout. rsvm.post-deploy.sh installs the locked packages.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
