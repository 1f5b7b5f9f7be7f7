"""The live models that `rerun` can ask: a user's program, or an OpenAI-compatible endpoint."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from refine_replay.errors import InputError
from refine_replay.model.fields import SENTINEL, omitted_because
from refine_replay.model.records import Attempt
from refine_replay.programs import PROTOCOL, Program, ProgramError, require_timeout
from refine_replay.refine.steps import ModelCall

KEY_VARIABLE = "OPENAI_API_KEY"
_RETRIES = 3
_REPORT_KEYS = {"answer", "input_tokens", "output_tokens", "truncated"}
_PROMPT = f"""\
You change a customer's app, one request at a time. You are given the app's fields, which are its files, and the \
request.

Answer with one JSON object and nothing else. It maps the name of each field that you change to its complete new \
text. Keep all the code that the request does not ask to change. For `html`, `css`, `js` or a field in scope that \
you leave alone, give the text {SENTINEL}.
"""


class ProgramModel:
    """It prints an answer, or `{"answer", "input_tokens", "output_tokens", "truncated"}`."""

    def __init__(self, program: Program, model: str | None, prompt: str | None) -> None:
        self._program, self.destination = program, program.name
        self._passed_on = {key: value for key, value in (("model", model), ("prompt", prompt)) if value}
        # Its arguments are not kept, since one may be a key.
        words = program.target if isinstance(program.target, list) else [program.name]
        script = [word for word in words[1:2] if os.path.isfile(word)]
        self.name = model or " ".join(map(os.path.basename, [words[0], *script]))

    def answer(self, call: ModelCall) -> Attempt:
        question = {"request": call.request, "scope": [*call.scope], "fields": dict(call.fields)}
        said = self._program.tell(
            {"format": PROTOCOL, **question, "feedback": [*call.feedback], **self._passed_on}
        )
        try:
            text = said if isinstance(said, str) else json.dumps(said)
        except (TypeError, ValueError) as error:
            raise ProgramError(f"{self._program.name} returned neither text nor JSON: {error}") from None
        with suppress(ValueError, RecursionError):
            report = json.loads(text)
            if (
                isinstance(report, dict)
                and report.get("answer") is not None
                and report.keys() <= _REPORT_KEYS
            ):
                tokens = report.get("input_tokens"), report.get("output_tokens")
                return _attempt(report["answer"], bool(report.get("truncated")), *tokens)
        return Attempt(answer=text)


class EndpointModel:
    """The `openai` package waits and asks again after a time-out, a rate limit or a server's error."""

    def __init__(
        self,
        url: str,
        model: str,
        prompt: str | None,
        *,
        timeout: float,
        max_tokens: int | None = None,
        key_variable: str | None = None,
    ) -> None:
        require_timeout(timeout)
        address = _public_address(url)
        self._key = os.environ.get(key_variable or KEY_VARIABLE, "").strip()
        if key_variable and not self._key:
            raise InputError("the variable that --key-variable names is not set; give its name, not the key")
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"the key in {key_variable or KEY_VARIABLE} has a character that no key has")
        try:
            import openai
        except ImportError:
            raise InputError("an endpoint needs the openai package: install refine-replay[live]") from None
        self.name = f"{model} at {address}"
        self.destination = self.name + f", with the key in {key_variable or KEY_VARIABLE}" * bool(self._key)
        self._model, self._prompt, self._timeout = model, prompt or _PROMPT, timeout
        self._max_tokens = openai.omit if max_tokens is None else max_tokens
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",  # A local server wants none, and the package insists on one.
            timeout=timeout,
            max_retries=_RETRIES,
            # A redirection would send the code to a place that was never named.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def answer(self, call: ModelCall) -> Attempt:
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": self._prompt},
                    {"role": "user", "content": _message(call)},
                ],
                max_completion_tokens=self._max_tokens,
            )
        except openai.APITimeoutError:
            why = f"gave no answer within {self._timeout:g} s, {_RETRIES + 1} times"
        except openai.APIConnectionError as error:
            why = f"cannot be reached: {error.__cause__ or error}"
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, Mapping) else error.body
            why = f"answered with status {error.status_code}: {said or 'no reason given'}"
        else:
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                return _completed(json.loads(response.text))
            why = f"did not answer with a chat completion: {response.text}"
        raise ProgramError(f"{self.name} {why.replace(self._key, '***') if self._key else why:.400}")


def _message(call: ModelCall) -> str:
    """Code stands as it is: escaped as JSON it costs more tokens, and a small model answers with the question."""
    parts = [
        f"<field name={json.dumps(name)}>\n{value if isinstance(value, str) else json.dumps(value)}\n</field>"
        for name, value in call.fields.items()
        if not omitted_because(value)
    ]
    parts.append(f"The customer's request: {call.request}")
    parts += [f"The fields in scope: {', '.join(call.scope)}"] * bool(call.scope)
    parts += [f"An earlier answer was rejected: {message}" for message in call.feedback]
    return "\n\n".join(parts).encode(errors="backslashreplace").decode()  # For half of a surrogate pair.


def _completed(completion: Any) -> Attempt:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    message = choice["message"]
    answer = message if message.get("tool_calls") else message.get("content") or message.get("refusal") or ""
    is_cut_off = choice.get("finish_reason") in ("length", "content_filter")
    return _attempt(answer, is_cut_off, usage.get("prompt_tokens"), usage.get("completion_tokens"))


def _attempt(answer: Any, truncated: bool, *tokens: object) -> Attempt:
    taken, given = (count if type(count) is int and count >= 0 else None for count in tokens)
    return Attempt(answer=answer, truncated=truncated, input_tokens=taken, output_tokens=given)


def _public_address(url: str) -> str:
    """The address without what may be a secret: a user, a password and a query."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    raise InputError("an endpoint is an http or https address, such as http://127.0.0.1:8080/v1")
