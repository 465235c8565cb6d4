"""What batch.cpp does, for Python programs. Usage: batch.py SECONDS PROGRAM..."""

import os
import runpy
import signal
import sys
from pathlib import Path

import torch

for program in sys.argv[2:]:
    signal.alarm(int(sys.argv[1]))
    runpy.run_path(program, run_name="__main__")
    torch.cuda.synchronize()
    recorded = sum(file.stat().st_size for file in Path(os.environ["CUSAN_RECORDS"]).glob("*.jsonl"))
    print(f"\nbatch: status 0, {recorded} bytes", flush=True)
