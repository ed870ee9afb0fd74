"""A chat-completions server on loopback whose replies a test scripts."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A response as it is, for a server that misbehaves."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


STALL = object()


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def completion(content=None, *, finish="stop", usage=(100, 20), **message):
    body = {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [
            {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
        ],
    }
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return Raw(200, body)


def tool_calls(*calls, **message):
    """Each call is a name and its arguments, as a dict or as the text that a model wrote."""
    written = [
        {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": _text(arguments)}}
        for n, (name, arguments) in enumerate(calls)
    ]
    return completion(finish="tool_calls", tool_calls=written, **message)


def _text(value):
    return value if isinstance(value, str) else json.dumps(value)


class Endpoint:
    """`script` is a list of replies, or a function from a request's body to one. A dict or a str is the content."""

    owner = "openai"
    """Of the model that it lists. Proxies say this, and llama.cpp says llamacpp."""

    def __init__(self, script):
        self.requests, self.paths, self.headers = [], [], []
        self._script = script if callable(script) else lambda _: script[min(len(self.requests), len(script)) - 1]
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.handle_error = lambda *_: None  # Tests kill clients in mid-request.
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def prompts(self):
        return [prompt_of(request) for request in self.requests]

    def _handler(self):
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                endpoint.requests.append(request)
                endpoint.paths.append(self.path)
                endpoint.headers.append(self.headers)
                reply = endpoint._script(request)
                if reply is STALL:
                    endpoint._closed.wait()
                    return
                self.reply(reply if isinstance(reply, Raw) else completion(_text(reply)))

            def do_GET(self):
                self.reply(Raw(200, {"data": [{"id": "scripted", "owned_by": endpoint.owner}]}))

            def reply(self, reply):
                body = _text(reply.body).encode()
                self.send_response(reply.status)
                kind = "text/html" if isinstance(reply.body, str) else "application/json"
                for name, value in {"Content-Type": kind, "Content-Length": len(body), **reply.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler


def prompt_of(request):
    return "\n".join(message["content"] or "" for message in request["messages"])
