"""Prints the resident memory of a command once a minute, on Linux.

python scripts/memory.py python -m experiments.laplacian --conj=44 --time_limit=1200
"""

import subprocess
import sys
import time
from pathlib import Path

from measuring import header, row

with subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL) as process:
    header("Minute", "Resident MiB")
    minute = 0
    while process.poll() is None:
        pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
        row(minute, pages // 256)
        minute += 1
        time.sleep(60)
