#!/usr/bin/env bash
# precompile.sh COMMAND... -o FOLDER
# Precompiles what clang puts ahead of every CUDA source. Given the folder, each side takes the file that fits it.
set -e
folder=${*: -1}
mkdir "$folder"
for side in host device; do
  "${@:1:$#-2}" "--cuda-$side-only" -S -Xclang -emit-pch -Xclang -fno-pch-timestamp -x cuda /dev/null -o "$folder/$side.pch"
done
