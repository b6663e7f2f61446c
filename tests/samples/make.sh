#!/usr/bin/env bash
# Remake the runs that take too long to evolve in every run of the tests.
set -euo pipefail
samples=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"
for sample in quadruped:30 car:15 balancer:8; do
  preset=${sample%:*}
  python -m host evolve "$preset" --generations "${sample#*:}" --out "$preset"
  rm -rf "${samples:?}/$preset" "$preset/run.lock"
  mv "$preset" "$samples"
done
