#!/usr/bin/env bash
# Installs mimicap as users do, from a wheel and from a git URL, and uses it in an empty folder.
# The demo is cut down, since the tests run it whole.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
"${PYTHON:-python3}" -m venv "$home/venv"
PATH=$home/venv/bin:$PATH
unset PYTHONPATH

use() {
    mkdir "$home/$1" && cd "$home/$1"
    printf 'methods: [scaffold]\ndemo: {train: 16, val: 4, test: 4}\ndatasets: {demo: {shards: 1}}\n' >mimicap.yaml
    mimicap doctor
    mimicap run --quiet rules host
    test -s results/reports/demo.html
    mimicap sql "SELECT count(*) FROM scores" --csv | grep -x 80
    videos=(results/demo/input/videos/*)
    mimicap caption "${videos[0]}" --like "the old cat sleeps on a mat" --model small --json |
        grep -E '"caption": "(\S+ ){6}\S+"'
    mimicap caption "${videos[0]}" --like "There is a cat on the mat." --json | grep -E '"sentence": "[A-Z].*\."'
    mimicap recast "A dog is chasing a ball." --like "A fence is being painted by a boy." | grep -x "A ball is being chased by a dog."
    echo "The install from $1 works."
}

pip wheel --quiet --no-deps --wheel-dir "$home/dist" "$repository"
pip install --quiet --no-compile --constraint "$repository/constraints.txt" "$home"/dist/*.whl
use wheel
pip uninstall --quiet --yes mimicap
# A repository of its own, so that this checks the files as they are, committed or not, and works in an export too.
git init --quiet --bare "$home/mimicap.git"
git=(git -C "$repository" --git-dir "$home/mimicap.git" --work-tree "$repository")
"${git[@]}" add --all
"${git[@]}" -c user.name=check -c user.email= commit --quiet --message check
pip install --quiet --no-deps "git+file://$home/mimicap.git"
use git
