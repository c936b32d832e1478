"""A scripted model server on loopback, for faults and for seeing exactly what was sent."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()
DIE = object()


@dataclass
class Reply:
    """Each piece is text, a raw line as bytes, a whole event as a dict, an Event or seconds to wait for, HANG or DIE."""

    pieces: list = field(default_factory=lambda: ["Very ", "well."])
    status: int = 200
    done: bool = True
    headers: dict = field(default_factory=dict)


class ScriptedServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = {"scripted:latest": {}}
        self.pages = {}
        self.replies = []
        self.chats = []
        self.seen = []
        self.pull = [{"status": "pulling", "completed": 5, "total": 10}, {"status": "success"}]
        self.asked, self.hung_up, self.closing = threading.Event(), threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def say(self, *pieces, **how):
        self.replies.append(Reply(list(pieces), **how))

    @property
    def last_request(self):
        return json.dumps(self.chats[-1], ensure_ascii=False)

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        self.hung_up.set()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.seen.append((self.path, dict(self.headers)))
        models = self.server.models
        listing = {
            "models": [{"name": name, "size": 10**8, **more} for name, more in models.items()],
            "data": [{"id": name, **more} for name, more in models.items()],
        }
        self._json(self.server.pages.get(self.path.partition("?")[0], listing))

    def do_DELETE(self):
        name = self._body()["model"]
        self.server.models.pop(name if ":" in name else f"{name}:latest")
        self._json({})

    def do_POST(self):
        body = self._body()
        name = body["model"] if ":" in body["model"] else f"{body['model']}:latest"
        if self.path == "/api/pull":
            if self.server.pull[-1] == {"status": "success"}:
                self.server.models[name] = {}
            self._stream(Reply(self.server.pull, done=False))
        elif name not in self.server.models:
            self._json({"error": f"model '{name}' not found"}, 404)
        elif self.path == "/api/show":
            self._json(
                {
                    "model_info": {"llama.context_length": 8192},
                    "capabilities": ["completion"],
                    **self.server.models[name],
                }
            )
        else:
            self.server.chats.append(body)
            self.server.asked_at = time.perf_counter()
            self.server.asked.set()
            reply = self.server.replies.pop(0) if self.server.replies else Reply()
            if reply.status == 200:
                self._stream(reply)
            else:
                said = reply.pieces[0] if reply.pieces else ""
                self._json({"error": said} if isinstance(said, str) else said, reply.status, reply.headers)

    def _body(self):
        self.server.seen.append((self.path, dict(self.headers)))
        return json.loads(self.rfile.read(int(self.headers["content-length"])))

    def _json(self, value, status=200, headers=None):
        data = json.dumps(value).encode()
        self.send_response(status)
        for name, header in (headers or {}).items():
            self.send_header(name, header)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, reply):
        self.send_response(200)
        self.send_header("transfer-encoding", "chunked")
        self.send_header("connection", "close")
        self.end_headers()
        self.close_connection = True
        for piece in reply.pieces:
            if piece is DIE:
                return
            if piece is HANG:
                self.rfile.read(1)  # returns when the client hangs up
                self.server.hung_up.set()
                return
            if isinstance(piece, threading.Event):
                piece.wait(30)
            elif isinstance(piece, float):
                time.sleep(piece)
            else:
                self._send(piece)
        if reply.done and self.path.startswith("/v1"):
            self._send({"choices": [{"delta": {}, "finish_reason": "stop"}]})
            self._send(b"data: [DONE]")
        elif reply.done:
            self._send(
                {
                    "message": {"role": "assistant", "content": ""},
                    "done": True,
                    "eval_count": 20,
                    "eval_duration": 10**9,
                    "prompt_eval_count": 80,
                }
            )
        self.wfile.write(b"0\r\n\r\n")

    def _send(self, piece):
        is_openai = self.path.startswith("/v1")
        if isinstance(piece, str):
            piece = (
                {"choices": [{"delta": {"content": piece}}]}
                if is_openai
                else {"message": {"role": "assistant", "content": piece}, "done": False}
            )
        line = (
            piece
            if isinstance(piece, bytes)
            else b"data: " * is_openai + json.dumps(piece, ensure_ascii=False).encode(errors="backslashreplace")
        )
        line += b"\n\n" if is_openai else b"\n"
        self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))


def call(name, **arguments):
    """A piece of Ollama's reply that calls a tool."""
    return {
        "message": {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"function": {"name": name, "arguments": arguments}}],
        }
    }
