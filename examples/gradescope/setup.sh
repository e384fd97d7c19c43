#!/usr/bin/env bash
# Zip this file and run_autograder together with grader.toml, cases/, any provided files and grader's
# Linux executable, which needs nothing else installed.
# Add the toolchains of your course here.
set -euo pipefail
apt-get update
apt-get install -y g++ make python3
install -m 755 /autograder/source/grader /usr/local/bin/grader
