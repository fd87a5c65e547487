#!/usr/bin/env bash
# Installs nkc in each way named in the arguments (default: all four), into a clean environment
# outside the checkout, and runs a small study. It tests the last commit, not the working tree.
#   readme  the README's first command, in a clone made without symbolic links
#   wheel, sdist, git  `uv pip install` of that kind of package
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
unset VIRTUAL_ENV PYTHONPATH

source_directory=$work_directory/source
git clone --quiet --config core.symlinks=false "$root" "$source_directory"
overrides=(instances=2 "grid={family: unrestricted, n: 12, k: 2}")

test_readme_command() {
    git clone --quiet --config core.symlinks=false "$source_directory" .
    local command
    command=$(sed -n '/^```sh/,/^```$/p' README.md | grep -m1 'snakemake --cores all')
    bash -ec "${command%%#*} --config \"\$@\"" bash "${overrides[@]}"
    test -s results/report.html
    test ! -e .venv/bin/pytest
}

test_package() {
    uv venv --quiet --python 3.15 environment
    uv pip install --quiet --python environment "$1"
    local shipped_directory
    shipped_directory=$(echo environment/lib/python*/site-packages/nkc/shipped)
    for path in Snakefile config profiles workflow csrc/include/plugin; do
        diff -r "$source_directory/$path" "$shipped_directory/$path"
    done
    test -d "$(environment/bin/python -c 'import nkc; print(nkc.get_include())')"
    environment/bin/nkc init modern.yaml --template modern
    environment/bin/nkc status modern.yaml | grep dsmga2
    environment/bin/nkc init
    environment/bin/nkc run --config "${overrides[@]}"
    test -s results/report.html
    environment/bin/nkc status --config "${overrides[@]}" | grep "up to date"
}

for kind in ${*:-readme wheel sdist git}; do
    mkdir "$work_directory/$kind"
    cd "$work_directory/$kind"
    case $kind in
    readme) test_readme_command ;;
    wheel | sdist)
        uv build --quiet --python 3.15 "--$kind" "$source_directory" --out-dir dist
        test_package "$(echo dist/nkc-*)"
        ;;
    git) test_package "nkc @ git+file://$source_directory" ;;
    *) echo "expected readme, wheel, sdist or git, not $kind" >&2 && exit 2 ;;
    esac
    echo "$kind: installed nkc and ran a study."
done
