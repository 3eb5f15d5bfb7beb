"""`mcp`: each saved site as a typed tool of the Model Context Protocol, over stdio."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from deepwell.errors import DeepwellError, UsageError, missing_extra, suggest
from deepwell.fetching.client import Web, using
from deepwell.server.names import portable_names
from deepwell.server.schemas import input_schemas, reply_schema
from deepwell.server.service import Endpoint, QueryReply, load_endpoints
from deepwell.threads import started
from deepwell.version import __version__

try:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
except ImportError as error:
    raise missing_extra("The MCP server", "mcp") from error

# Lower than for HTTP, since every record takes room in the agent's context.
_DEFAULT_LIMIT = 200


def _arguments(endpoint: Endpoint) -> dict[str, str]:
    """Return the parameter that each argument stands for. Clients reject names beyond ASCII."""
    names = portable_names(input_schemas(endpoint.parameters, _DEFAULT_LIMIT))
    return {argument: name for name, argument in names.items()}


def _tool(endpoint: Endpoint) -> types.Tool:
    schemas = input_schemas(endpoint.parameters, _DEFAULT_LIMIT)
    properties = {
        argument: schemas[name] | ({} if argument == name else {"title": name})
        for argument, name in _arguments(endpoint).items()
    }
    return types.Tool(
        name=endpoint.name,
        description=(
            f"Search {endpoint.subject} and get the matching records. While `next` is set, "
            "call again with it as `cursor`. The records are whole only once `complete` is true."
        ),
        input_schema={"type": "object", "properties": properties, "additionalProperties": False},
        output_schema=reply_schema(endpoint.record_schema),
        annotations=types.ToolAnnotations(
            read_only_hint=not endpoint.download, open_world_hint=True
        ),
    )


def _call(endpoints: dict[str, Endpoint], name: str, arguments: dict[str, Any]) -> QueryReply:
    if name not in endpoints:
        raise UsageError(f"Unknown tool '{name}'. {suggest(name, endpoints, 'tools')}")
    given = {key: value for key, value in arguments.items() if value is not None}
    limit, cursor = given.pop("limit", _DEFAULT_LIMIT), given.pop("cursor", "")
    if not isinstance(limit, int):
        raise UsageError("The limit is a whole number, 1 or more.")
    pairs = [
        (key, str(each))
        for key, value in given.items()
        for each in (value if isinstance(value, list) else [value])
    ]
    endpoint = endpoints[name]
    return endpoint.answer(endpoint.terms(pairs, _arguments(endpoint)), limit, str(cursor))


def create_server(endpoints: Sequence[Endpoint]) -> Server[Any]:
    """Return the SDK's low-level server, since the schemas come from data, not signatures."""
    by_name = {endpoint.name: endpoint for endpoint in endpoints}

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(endpoint) for endpoint in endpoints])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            reply = await anyio.to_thread.run_sync(_call, by_name, call.name, call.arguments or {})
        except DeepwellError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        text = types.TextContent(text=reply.model_dump_json())
        return types.CallToolResult(content=[text], structured_content=reply.model_dump())

    return Server("deepwell", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def serve_mcp(
    sites: Sequence[str | Path],
    *,
    typed: bool = False,
    download: str | Path | None = None,
    accept_unproven: bool = False,
    web: Web | None = None,
) -> None:
    """Serve site files as MCP tools on stdin and stdout, until the client leaves."""

    async def run(server: Server[Any]) -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with using(web) as web:
        endpoints = load_endpoints(
            sites, web, typed=typed, download=download, accept_unproven=accept_unproven
        )
        # Nothing cancels a read of stdin, so an interrupt must be able to leave it behind.
        started(partial(anyio.run, run, create_server(endpoints))).result()
