#!/usr/bin/env bash
# Made this folder with the first gapwalk that wrote format 2.
# It stands for what users have on disk, so never make it again with a later version.
set -euo pipefail

printf 'format = 2\n[robot]\nkind = "walker"\nrobot_ticks = 40\n[optimiser]\npopulation = 6\n[trials]\nbest = 2\nfresh = 1\n' >draft.toml
gapwalk evolve draft.toml --out filmed --schedule 3sim,1robot --target mega2560 --port emulated --measure camera

gapwalk init quadruped | sed 's/^population = .*/population = 4/; s/^sim_ticks = 200/sim_ticks = 50/' >draft.toml
gapwalk evolve draft.toml --out model --schedule 1sim

gapwalk init balancer | sed 's/^population = .*/population = 12/; s/^robot_ticks = 1000/robot_ticks = 100/' >draft.toml
gapwalk evolve draft.toml --out adapted --schedule 3sim
gapwalk adapt adapted --trials 3 --target uno --port emulated

for run in filmed model adapted; do
  gapwalk export $run >$run.csv
done
gapwalk study study.toml --out study
rm draft.toml ./*/*.lock
