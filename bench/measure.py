"""Runs a command, and prints its seconds and its peak resident memory in kibibytes.

Linux starts a child's peak at its parent's, so the parent must be a process as small as this one.
"""

import os
import sys
import time

began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - began, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
