"""Small exports in the shapes that ChatGPT and Claude use."""

import json


def chatgpt(id, *texts, time=1_700_000_000):
    mapping, parent = {"root": {"message": None, "parent": None}}, "root"
    for n, text in enumerate(texts):
        message = {
            "author": {"role": ("user", "assistant")[n % 2]},
            "create_time": time + n,
            "content": {"content_type": "text", "parts": [text]},
        }
        mapping[f"n{n}"], parent = {"message": message, "parent": parent}, f"n{n}"
    return {"id": id, "title": f"Chat {id}", "create_time": time, "mapping": mapping, "current_node": parent}


def claude(id, *texts):
    messages = [
        {
            "sender": ("human", "assistant")[n % 2],
            "text": "flattened",
            "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": text}],
        }
        for n, text in enumerate(texts)
    ]
    return {"uuid": id, "name": f"Chat {id}", "created_at": "2024-03-13T14:48:37.115821Z", "chat_messages": messages}


def write(path, value, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=1))
        .replace("\n", "\r\n")
        .encode(encoding)
    )
    return path
