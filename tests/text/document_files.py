"""Files for the tests of documents."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from glovec import Vocabulary


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def as_jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def as_parquet(table, **keywords):
    pq.write_table(pa.table(table), sink := io.BytesIO(), **keywords)
    return sink.getvalue()


def as_zip(members):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def words_of(corpus):
    return set(Vocabulary.build(corpus, min_count=1).words)
