"""Synthetic agent runs in 20 slices, each task repeated five times: make_runs.py ROWS OUT.parquet."""

import sys

import numpy as np
import pandas as pd

rows, random = int(sys.argv[1]), np.random.default_rng(7)
row = np.arange(rows)
task = row // 25
skill = random.normal(size=task[-1] + 1)[task] + random.normal(size=rows) + row % 5 * 0.2


def noisy(weight):
    return weight * skill + random.normal(size=rows)


pd.DataFrame({
    "id": np.char.add("run-", row.astype(str)),
    "family": np.char.add("family-", (task % 4).astype(str)),
    "model": np.char.add("model-", (row % 5).astype(str)),
    "task": np.char.add("task-", task.astype(str)),
    "confidence": (1 / (1 + np.exp(-1.5 - noisy(0.5)))).round(12),
    "ending": np.where(noisy(0.5) > -1, "done", "stopped"),
    "steps": np.exp(3 + 0.5 * noisy(-0.2)).astype(int),
    "calls": np.exp(3 + 0.5 * noisy(0)).astype(int),
    "input_tokens": np.exp(11 + noisy(-0.1)).astype(int),
    "output_tokens": np.exp(8 + noisy(-0.4)).astype(int),
    "success": noisy(1) > 0,
}).to_parquet(sys.argv[2])
