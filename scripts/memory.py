"""Prints the resident memory of a command after each minute, on Linux.

python scripts/memory.py laplacian --conj=44 --time_limit=1200
"""

import subprocess
import sys
from pathlib import Path

sizes = []
command = [sys.executable, "-m", f"experiments.{sys.argv[1]}", *sys.argv[2:]]
with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
    while process.poll() is None:
        try:
            process.wait(60)
        except subprocess.TimeoutExpired:
            sizes.append(int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) // 256)
print(f"Resident MiB after each minute: {', '.join(map(str, sizes))}.")
