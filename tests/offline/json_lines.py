"""Rows to and from the text that the offline commands read and print."""

import json


def dumps(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def loads(text):
    return [json.loads(line) for line in text.splitlines()]
