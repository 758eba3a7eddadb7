#!/usr/bin/env bash
# Installs the lowest version of each dependency that pyproject.toml allows, and runs the demo and the commands with them.
#
#     scripts/check_floors.sh [FOLDER]
#
# FOLDER is kept, so that after a floor is raised the check goes on from where it failed.
# TORCH_FROM=.venv borrows that environment's torch and torchvision, which saves 5 GB and leaves their floors unchecked.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
if (($#)); then
    home=$(realpath "$1")
else
    home=$(mktemp -d)
    trap 'rm -rf "$home"' EXIT
fi
test -x "$home/venv/bin/pip" || "${PYTHON:-python3}" -m venv "$home/venv"
PATH=$home/venv/bin:$PATH
unset PYTHONPATH

python - "$repository/pyproject.toml" >"$home/floors.txt" <<'END'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    print("\n".join(tomllib.load(file)["project"]["dependencies"]).replace(">=", "=="))
END
: >"$home/borrowed.txt"
if [[ ${TORCH_FROM:-} ]]; then
    packages='import site; print(site.getsitepackages()[0])'
    "$TORCH_FROM/bin/python" -c "$packages" >"$(python -c "$packages")/borrowed.pth"
    printf 'torch\ntorchvision\n' >"$home/borrowed.txt"
    sed -i -E '/^torch(vision)?==/d' "$home/floors.txt"
fi
pip install --quiet uv # where floors conflict it says which, and pip searches for minutes
uv pip install --python "$home/venv" --constraints "$home/floors.txt" --excludes "$home/borrowed.txt" --editable "$repository"

mkdir -p "$home/project" && cd "$home/project"
mimicap doctor
mimicap run --cores "${CORES:-all}" 2>&1 | tee run.txt
test "$(grep -c "^localrule" run.txt)" = 0 # under too old a Snakemake, its account of each job hides ours
test -s results/reports/demo.html

# The demo does not reach typer's options, DuckDB's views, NLTK's tagger, or the libraries that only captioning uses.
mimicap caption --help >/dev/null
mimicap sql "SELECT count(*) FROM scores WHERE method = 'scaffold'" --csv | grep -x 720
mimicap sql "SELECT max(len(vector)) FROM features" --csv | grep -x 512
python -c 'from nltk.tag.perceptron import PerceptronTagger; PerceptronTagger(load=False).decode_json_params([{}, {}, []])'
mimicap recast "A dog is chasing a ball." --like "A fence is being painted by a boy." | grep -x "A ball is being chased by a dog."
videos=(results/demo/input/videos/*)
mimicap caption "${videos[0]}" --like "There is a cat on the mat." --scenes --json | grep -E '"sentence": "[A-Z].*\."'
echo "These floors work:" $(grep -o "^[a-z0-9-]*==[0-9.]*" "$home/floors.txt")
