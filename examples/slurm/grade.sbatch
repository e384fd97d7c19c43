#!/usr/bin/env bash
#SBATCH --job-name=grade
#SBATCH --output=grades/shard-%a.log
#SBATCH --cpus-per-task=1
#SBATCH --time=1:00:00
results="grades/shard-$SLURM_ARRAY_TASK_ID.json"
# A shard that dies must be missed by the merge, not replaced by its last results.
rm -f "$results"
exec "${GRADER:-grader}" grade "$1" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --jobs "$SLURM_CPUS_PER_TASK" --out grades --json "$results"
