#!/usr/bin/env bash
#SBATCH --job-name=merge
#SBATCH --output=grades/merge.log
#SBATCH --time=10:00
exec "${GRADER:-grader}" report grades/shard-*.json --out grades
