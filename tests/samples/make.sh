#!/usr/bin/env bash
# Remake the quadruped's run, which takes too long to evolve in every run of the tests.
set -euo pipefail
samples=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"
python -m host evolve quadruped --generations 30 --out quadruped
rm -rf "$samples/quadruped" quadruped/run.lock
mv quadruped "$samples"
