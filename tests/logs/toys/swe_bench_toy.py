"""Made-up outcomes, summed up by SWE-bench's own reporting. A real run needs Docker."""

import json

from swebench.harness.constants import LOG_REPORT, RUN_EVALUATION_LOG_DIR
from swebench.harness.reporting import make_run_report

RESOLVED = {"north__wind-1": True, "north__wind-2": False}
PATCHES = dict.fromkeys([*RESOLVED, "south__sea-air-4"], "a patch") | {"south__sea-air-3": ""}

for instance, resolved in RESOLVED.items():
    (folder := RUN_EVALUATION_LOG_DIR / "toy" / "bot" / instance).mkdir(parents=True)
    (folder / LOG_REPORT).write_text(json.dumps({instance: {"resolved": resolved}}))
predictions = {
    instance: {"instance_id": instance, "model_name_or_path": "bot", "model_patch": patch}
    for instance, patch in PATCHES.items()
}
instances = [{"instance_id": instance} for instance in [*PATCHES, "west__end-5"]]
make_run_report(predictions, instances, "toy", report_dir="out")
