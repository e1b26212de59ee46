"""The bodies of network messages, JSON or forms, as lines of text."""

import json
import re
from typing import Any
from urllib.parse import unquote_to_bytes

from glovebench.core.formats.lines.columns import role_of

_MAY_NEST = re.compile(rb"\n|\[\s*{")


def posted(body: bytes, is_form: bool) -> bytes:
    """Many clients call any body a form, so only one that looks like it is read as such."""
    if not (is_form and re.fullmatch(rb"[\w.%\[\]-]+=[ -~]*", body.strip())):
        return json_as_lines(body)
    text = unquote_to_bytes(body.strip().replace(b"+", b" "))
    value = text.partition(b"=")[2]
    is_wrapped = b"&" not in body and (value.startswith((b"{", b"[")) or b"\n" in value)
    return (json_as_lines(value) if is_wrapped else text).rstrip(b"\r\n") + b"\n"


def json_as_lines(message: bytes) -> bytes:
    """A JSON text on one line, or a line for each record if it lists several. Else as it was."""
    text = message.strip()
    if not (text.startswith(b"[") or (text.startswith(b"{") and _MAY_NEST.search(text))):
        return message
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        return message
    if isinstance(whole, dict):
        whole = _records_in(whole) or whole
    is_batch = isinstance(whole, list) and all(isinstance(each, dict | list) for each in whole)
    return "".join(
        json.dumps(each, ensure_ascii=False) + "\n" for each in (whole if is_batch else [whole])
    ).encode(errors="replace")


def _records_in(whole: dict[str, Any]) -> list[dict[str, Any]]:
    """A list of objects that each have a time is a batch. Without, they may be fingers."""
    for key, records in whole.items():
        are_objects = isinstance(records, list) and all(isinstance(each, dict) for each in records)
        if are_objects and records and "time" in map(role_of, records[0]):
            shared = {name: value for name, value in whole.items() if name != key}
            return [each | {k: v for k, v in shared.items() if k not in each} for each in records]
    return []
