"""Rewrites the table of invariants in docs/claims.md from the registry."""

import re
from pathlib import Path

from cem_jax.notation.invariants import markdown_table

page = Path(__file__).parent.parent / "docs/claims.md"
text = re.sub(
    r"(?m)^\| Name \| Meaning.*(?:\n\|.*)*", lambda _: markdown_table(), page.read_text("utf-8"), count=1
)
page.write_text(text, "utf-8")
