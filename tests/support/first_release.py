"""The run that the first release published, with only the samples of two headline claims."""

import gzip
import json
import lzma

from kembench.runs.folder import RunFolder

from support.paths import TESTS

PACKED = TESTS / "fixtures" / "published-format-1"


def unpack_published(path):
    folder = RunFolder(path)
    folder.record.write_bytes(lzma.decompress((PACKED / "run.json.xz").read_bytes()))
    (path / "samples").mkdir()
    for process in json.loads(lzma.decompress((PACKED / "headline-samples.json.xz").read_bytes())):
        name = f"{process['target']}-{process['process']:04}.json.gz"
        (path / "samples" / name).write_bytes(gzip.compress(json.dumps(process).encode()))
    return folder
