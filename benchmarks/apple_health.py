"""Upload made-up Apple Health exports of 50 and 500 MB, and compare their time and memory.

An argument sets the larger size, in MB.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta
from random import Random
from typing import IO

from benchmarks.harness.server import Server, installation, serving

MOST_ADDED_MB = 300
MOST_TIME_RATIO = 12
STAGES = ["AsleepCore", "AsleepDeep", "Awake", "AsleepREM"] * 6
PULSES_A_DAY = 720


def record(kind: str, start: datetime, minutes: int, value: object) -> str:
    end = start + timedelta(minutes=minutes)
    return (
        f' <Record type="{kind}" sourceName="Made-up watch" startDate="{start:%F %T %z}" '
        f'endDate="{end:%F %T %z}" value="{value}">\n'
        '  <MetadataEntry key="HKWasUserEntered" value="0"/>\n </Record>\n'
    )


def write_export(file: IO[bytes], megabytes: int) -> int:
    """Returns the number of nights in it."""
    random, nights = Random(megabytes), 0
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_GB">\n')
    while file.tell() < megabytes << 20:
        bed = datetime(2018, 1, 1, 23, tzinfo=UTC) + timedelta(days=nights)
        for n, stage in enumerate(STAGES):
            start, value = bed + timedelta(minutes=20 * n), f"HKCategoryValueSleepAnalysis{stage}"
            file.write(record("HKCategoryTypeIdentifierSleepAnalysis", start, 20, value).encode())
        for n in range(PULSES_A_DAY):
            start, pulse = bed + timedelta(minutes=2 * n), random.randint(50, 150)
            file.write(record("HKQuantityTypeIdentifierHeartRate", start, 0, pulse).encode())
        nights += 1
    file.write(b"</HealthData>\n")
    return nights


def measure(server: Server, megabytes: int) -> tuple[float, float]:
    """Seconds from the upload's start to the job's end, and the peak of added memory in MB."""
    with tempfile.TemporaryFile() as file, ThreadPoolExecutor(1) as pool:
        nights = write_export(file, megabytes)
        file.seek(0)
        before = peak = server.megabytes()
        began = time.perf_counter()
        path, files = f"/api/user/sleeper-{megabytes}/sleep/import", {"file": ("export.xml", file)}
        ended = pool.submit(lambda: (server.job(path, files=files), time.perf_counter() - began))
        while wait([ended], timeout=0.25).not_done:
            peak = max(peak, server.megabytes())
    job, seconds = ended.result()
    if job["error"] or job["result"]["added"] != nights:
        sys.exit(f"Expected {nights} nights, and got {job}")
    print(f"{megabytes} MB, {nights} nights: {seconds:.1f} s, {peak - before:.0f} MB added")
    return seconds, peak - before


def main(megabytes: int) -> int:
    with installation() as env, serving(env) as server:
        server.wait_for_workers()
        measure(server, 1)  # So that neither figure includes the workers' start.
        small, _ = measure(server, megabytes // 10)
        large, added = measure(server, megabytes)
    print(f"Ten times the size takes {large / small:.1f} times as long (at most {MOST_TIME_RATIO})")
    return 0 if large / small <= MOST_TIME_RATIO and added < MOST_ADDED_MB else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 500))
