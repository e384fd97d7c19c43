#!/usr/bin/env bash
# submit.sh SUBMISSIONS [SHARDS]: grades a class as a job array, then merges the shards into grades/.
# Start it in the folder with grader.toml, on a file system that every node shares. Put grader's
# Linux executable there too, or on your PATH: the nodes need nothing else installed.
set -euo pipefail
if [ -x grader ]; then export GRADER="$PWD/grader"; fi
here=$(dirname "$0")
mkdir -p grades
array=$(sbatch --parsable --array="1-${2:-4}" "$here/grade.sbatch" "$1")
# afterany: a shard exits with 2 when one of its students needs review, and still has results.
sbatch --dependency="afterany:${array%%;*}" "$here/merge.sbatch"
