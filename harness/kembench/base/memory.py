"""How much memory a command may use."""

import resource
from pathlib import Path


def available_memory() -> int:
    """The least of the free memory, the container's limit and the process's."""
    limits = [resource.getrlimit(resource.RLIMIT_AS)[0]]
    for path, label, scale in (
        ("/proc/meminfo", "MemAvailable:", 1024),
        ("/sys/fs/cgroup/memory.max", "", 1),
        ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1),
    ):
        try:
            text = Path(path).read_text()
            limits.append(int(text[text.index(label) + len(label) :].split()[0]) * scale)
        except (OSError, ValueError):
            continue  # No such limit here.
    return min((limit for limit in limits if limit > 0), default=2**63)
