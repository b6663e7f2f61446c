#!/usr/bin/env bash
# Made this folder with the first gapwalk that wrote runs of format 3 and recordings of format 2.
# It stands for what users have on disk, so never make it again with a later version.
# This ran in a copy of the folder at /tmp/robots. The first run is interrupted by the end of its input.
set -euo pipefail

printf '[robot]\nkind = "walker"\nrobot_ticks = 10\n[optimiser]\npopulation = 4\n' >draft.toml
printf '[trials]\nfresh = 0\nrecord = true\nmeasure = "typed"\n' >>draft.toml
echo 5 | gapwalk evolve draft.toml --out calibrated --schedule 2sim,1robot --target mega2560 --port emulated \
  --calibration servos.toml || true

gapwalk evolve own.toml --out looped --schedule 1sim,2closed_loop
gapwalk evaluate looped --record simulated.csv
gapwalk study study.toml --out study --workers 1
rm -rf draft.toml __pycache__ ./*/*.lock
