"""Rows that come by event stream or WebSocket, and pages that are not UTF-8."""

import asyncio
from urllib.parse import parse_qsl, urlsplit

import pytest
from fastapi import FastAPI, WebSocket
from fastapi.responses import HTMLResponse, StreamingResponse

from deepwell import DeepwellError, Page, guess, query
from tests.support.server import Answer
from tests.support.serving import serving

FORM = "<form action=/find><label>Keywords <input name=q></label><button>Search</button></form>"
HEAD = "<table><thead><tr><th>Number<th>Name</thead><tbody>"
ADD = "e => document.querySelector('tbody').insertAdjacentHTML('beforeend', e.data)"


def rows(word, numbers):
    return "".join(f"<tr><td>F-{n}<td><a href=/f/{n}>{word} Works {n}</a>" for n in numbers)


def streaming_site(script):
    app = FastAPI()
    app.get("/")(lambda: HTMLResponse(FORM))
    app.get("/find")(
        lambda q: HTMLResponse(f"{HEAD}{rows(q, range(7))}</table><script>{script}</script>")
    )

    @app.get("/events")
    def events():
        async def slowly():
            for n in range(7, 13):
                await asyncio.sleep(0.3)
                yield f"data: {rows('oak', [n])}\n\n"
            while True:
                await asyncio.sleep(0.1)
                yield ": still here\n\n"

        return StreamingResponse(slowly(), media_type="text/event-stream")

    @app.websocket("/socket")
    async def socket(connection: WebSocket):
        await connection.accept()
        word = await connection.receive_text()
        for n in range(7, 13):
            await asyncio.sleep(0.3)
            await connection.send_text(rows(word, [n]))
        await connection.receive()

    return app


@pytest.mark.parametrize(
    "script",
    [
        f"const s = new EventSource('/events'); s.onmessage = {ADD}; s.onerror = () => s.close()",
        f"const s = new WebSocket(`ws://${{location.host}}/socket`); s.onmessage = {ADD}; s.onopen = () => s.send('oak')",
    ],
    ids=["events", "socket"],
)
def test_streamed_rows_are_all_read(web, script):
    with serving(streaming_site(script)) as url:
        records = query(url, "oak", web=web).all()
    assert [one["number"] for one in records] == [f"F-{n}" for n in range(13)]


@pytest.mark.parametrize(
    "script", ["new EventSource('/gone')", "new WebSocket(`ws://${location.host}/gone`)"]
)
def test_a_stream_that_fails_is_no_complete_list(web, script):
    with serving(streaming_site(script)) as url, pytest.raises(DeepwellError, match="/gone"):
        query(url, "oak", web=web).all()


@pytest.mark.parametrize(
    "script", ["", "<script>document.querySelector('td').append('.')</script>"]
)
def test_a_link_is_followed_in_the_pages_charset(serve, web, script):
    def answer(asked):
        fields = dict(parse_qsl(urlsplit(asked.target).query, encoding="cp1252"))
        first = HEAD + rows("Müller", range(10)) + "</table><a href='/find?q=Müller&p=2'>Next</a>"
        found = HEAD + rows("Müller", range(10, 13)) if "p" in fields else first
        body = (
            found + script if fields.get("q") == "Müller" else FORM + "No results." * bool(fields)
        )
        return Answer(body.encode("cp1252"), headers={"Content-Type": "text/html; charset=latin1"})

    assert len(query(serve(answer).url, "Müller", web=web).all()) == 13


def test_a_sign_that_the_charset_lacks_is_sent_as_a_browser_sends_it():
    page = Page(b"<a href='/\xe9?q=\xe9&#8594;#\xe9'>", charset="latin1")
    assert page.document.select_one("a").attr("href") == "/é?q=%E9%26%238594%3B#é"


def test_a_page_with_no_declared_charset():
    page = Page((HEAD + rows("Результаты поиска по запросу", range(9))).encode("cp1251"))
    assert guess(page).extract(page)[0]["name"] == "Результаты поиска по запросу Works 0"
