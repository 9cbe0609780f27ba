"""Runs the examples of Markdown pages in the current folder: Python blocks, and the lines that run a command.

python scripts/run_examples.py PAGE ...
"""

import re
import subprocess
import sys
from pathlib import Path

for page in sys.argv[1:]:
    blocks = re.findall(
        r"^```(\w+)\n(.*?)^```", Path(page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    for line in (line for kind, block in blocks if kind == "sh" for line in block.splitlines()):
        if line.startswith("python -m experiments."):
            subprocess.run(line, shell=True, check=True, stdout=subprocess.DEVNULL)
            print("ran", line)
    program = "\n".join(block for kind, block in blocks if kind == "python")
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)
    print("ran the Python of", Path(page).name)
