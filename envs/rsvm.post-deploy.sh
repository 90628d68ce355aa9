#!/usr/bin/env bash
set -euo pipefail
python -m pip install --quiet --requirement envs/requirements.lock
python -m pip install --quiet --no-deps --editable .
