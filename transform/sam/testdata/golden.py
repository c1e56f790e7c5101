"""Writes mixed.golden: a digest of each entry that aws-sam-translator 1.110.0 makes of the templates in mixed/.

Run it in this folder, with that package installed. It calls no AWS service.
"""

import hashlib
import json
import logging
import os
import pathlib

logging.disable()
os.environ.update(
    AWS_ACCESS_KEY_ID="none",
    AWS_SECRET_ACCESS_KEY="none",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_DEFAULT_REGION="eu-west-1",
)

from samtranslator.translator.transform import transform
from samtranslator.yaml_helper import yaml_parse


class NoMorePolicies:
    def load(self):
        return {}


def as_go_writes(spelling):
    number = float(spelling)
    return int(number) if number.is_integer() else number


with open("mixed.golden", "w") as out:
    for path in sorted(pathlib.Path("mixed").glob("*.yaml")):
        # CloudFormation hands the transform JSON, whose keys are strings.
        source = json.loads(json.dumps(yaml_parse(path.read_text(encoding="utf-8"))))
        result = json.loads(json.dumps(transform(source, {}, NoMorePolicies())), parse_float=as_go_writes)
        for section, entries in sorted(result.items()):
            for name, entry in sorted(entries.items()):
                text = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                print(path.stem, f"{section}.{name}", hashlib.sha256(text.encode()).hexdigest()[:12], file=out)
