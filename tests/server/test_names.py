import re
import subprocess

import anyio
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from deepwell import Site, query
from deepwell.server.names import portable_names
from tests.conftest import DEEPWELL
from tests.support.registry import FORM, Registry, own_fields, wrapper

ACCEPTED = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


@given(st.sets(st.text() | st.text("eé_ я", max_size=3) | st.text("aя", min_size=62)))
def test_names_are_accepted_and_distinct(names):
    portable = set(portable_names(names).values())
    assert len(portable) == len(names) and all(map(ACCEPTED.fullmatch, portable))


def test_names_change_no_more_than_they_must():
    names = portable_names(["année", "my site", "côte", "cote"])
    assert (names["année"], names["my site"], names["cote"]) == ("annee", "my_site", "cote")


def test_tools_of_a_site_in_another_script(serve, web, tmp_path):
    registry = Registry(form=FORM.replace("Name ", "Название ").replace("Town ", "Город "))
    results = query(serve(registry).url, "название=mill", wrapper=wrapper(), web=web)
    results.all()
    paths = [str(tmp_path / name) for name in ("фирмы.json", "книги.json")]
    for path in paths:
        results.site.save(path)

    async def converse():
        async with Client(StdioServerParameters(command=DEEPWELL, args=["mcp", *paths])) as client:
            tool, other = (await client.list_tools()).tools
            properties = tool.input_schema["properties"]
            by_title = {schema.get("title"): name for name, schema in properties.items()}
            asked = {by_title["название"]: "forge", by_title["город"]: "Birch"}
            return [tool.name, other.name, *properties], await client.call_tool(tool.name, asked)

    names, reply = anyio.run(converse)
    assert len(set(names)) == len(names) and all(map(ACCEPTED.fullmatch, names))
    assert own_fields(reply.structured_content["records"]) == registry.rows[::6]


def test_mcp_ends_on_a_signal_while_its_input_is_open(tmp_path):
    Site(url="http://127.0.0.1/", submit="none", wrapper=wrapper()).save(tmp_path / "site.json")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([DEEPWELL, "mcp", tmp_path / "site.json"], **pipes) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        process.stdin.flush()
        assert process.stdout.readline()
        process.terminate()
        assert process.wait(60)
