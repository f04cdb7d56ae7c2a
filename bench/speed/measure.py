"""Run a command, then print its seconds, CPU time and peak memory as the last line: measure.py CAP_BYTES COMMAND..."""

import json
import resource
import subprocess
import sys
import time

cap = int(sys.argv[1])
if cap:
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
start = time.perf_counter()
code = subprocess.call(sys.argv[2:])
seconds = time.perf_counter() - start
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print("\n" + json.dumps({"seconds": seconds, "cpuSeconds": usage.ru_utime + usage.ru_stime, "bytes": peak}), end="")
sys.exit(code)
