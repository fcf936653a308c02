#!/usr/bin/env bash
# Installs a build, builds the example plugin against that in another folder, and trains and parses
# with the result. The arguments are cmake, the C++ compiler, the checkout and the build folder.
set -euo pipefail
cmake=$1 compiler=$2 source=$3 build=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$cmake" --install "$build" --prefix "$work/prefix"
cp -r "$source/examples/plugin" conv
"$cmake" -S conv -B conv/build -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_COMPILER="$compiler"
"$cmake" --build conv/build

espalier=prefix/bin/espalier
$espalier plugins check conv/build/conv.so
$espalier train --encoder conv/build/conv.so --train "$source/examples/car/train.jsonl" \
  --ontology "$source/examples/car/car.onto" --set width=48 batch=48 --epochs 3 --threads 1 --out model
frame=$($espalier parse --plugin conv/build/conv.so --model model --format brackets --text "open the trunk")
echo "$frame"
rm prefix/lib/libespalier_torch.so
[[ $($espalier parse --plugin conv/build/conv.so --model model --format brackets --text "open the trunk") == "$frame" ]]
[[ $frame == "{ car [ control_opening ( act = open ) ( target = trunk ) ] }" ]]
